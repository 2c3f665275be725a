// dtref check --rules cart -- node for_ml_cart.js
// Set NODE_PATH to a folder that holds ml-cart. Its limits on size and gain are turned off.

const { DecisionTreeClassifier, DecisionTreeRegression } = require("ml-cart");

function fit({ task, columns, rows, targets }) {
  const classes = task === "classification" ? [...new Set(targets)] : null;
  const Learner = classes ? DecisionTreeClassifier : DecisionTreeRegression;
  const model = new Learner({ minNumSamples: 1, gainThreshold: 0 });
  model.train(rows, classes ? targets.map((label) => classes.indexOf(label)) : targets);
  const nodes = [];
  const add = ({ left, right, distribution, splitColumn, splitValue }) => {
    const place = nodes.push(null) - 1;
    nodes[place] = left
      ? { feature: columns[splitColumn].name, threshold: splitValue, strict: true, children: [add(left), add(right)] }
      : { predict: classes ? classes[distribution.maxRowIndex(0)[1]] : distribution };
    return place;
  };
  add(model.root);
  return nodes;
}

require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  let reply = { protocol: 1, name: "ml-cart", ops: ["fit"], accepts: ["numeric"] };
  try {
    if (request.op === "fit") reply = { id: request.id, nodes: fit(request) };
  } catch (error) {
    reply = { id: request.id, error: String(error) };
  }
  console.log(JSON.stringify(reply));
});
