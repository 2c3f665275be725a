// A harness for dtref check, around a small CART. Put your own code in entropy and grow.
//
//   dtref check --rules cart -- node harness.js

const HELLO = { protocol: 1, name: "my-cart", ops: ["entropy", "fit"], accepts: ["numeric"] };

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

function entropy(counts) {
  const shares = counts.filter((count) => count > 0).map((count) => count / sum(counts));
  return -sum(shares.map((p) => p * Math.log2(p)));
}

function tally(rows) {
  const counts = new Map();
  for (const { label } of rows) counts.set(label, (counts.get(label) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

const totalGini = (rows) => rows.length - sum(tally(rows).map(([, n]) => n * n)) / rows.length;

// Adds the tree for these rows to nodes, and returns the place of its root.
function grow(rows, names, nodes) {
  const labels = tally(rows);
  const place = nodes.push({ predict: labels[0][0] }) - 1;
  let best = null;
  for (const [column, feature] of labels.length > 1 ? names.entries() : []) {
    const values = [...new Set(rows.map((row) => row.values[column]))].sort((a, b) => a - b);
    for (let i = 1; i < values.length; i++) {
      const left = rows.filter((row) => row.values[column] < values[i]);
      const right = rows.filter((row) => row.values[column] >= values[i]);
      const score = totalGini(left) + totalGini(right);
      const threshold = (values[i - 1] + values[i]) / 2;
      if (!best || score < best.score) best = { score, feature, threshold, sides: [left, right] };
    }
  }
  if (best) {
    const children = best.sides.map((side) => grow(side, names, nodes));
    nodes[place] = { feature: best.feature, threshold: best.threshold, children };
  }
  return place;
}

function answer(request) {
  if (request.op === "hello") return HELLO;
  if (request.op === "entropy") return { value: entropy(request.counts) };
  if (request.task !== "classification") return { unsupported: "it grows only classification trees" };
  const nodes = [];
  const rows = request.rows.map((values, row) => ({ values, label: request.targets[row] }));
  grow(rows, request.columns.map((column) => column.name), nodes);
  return { nodes };
}

import("node:readline").then(async ({ createInterface }) => {
  for await (const line of createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    console.log(JSON.stringify({ id: request.id, ...answer(request) }));
  }
});
