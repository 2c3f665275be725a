// A harness for dtref check, around a small CART. Put your own code in entropy and grow.
//
//   rustc -O harness.rs && dtref check --rules cart -- ./harness
//
// It needs no crate. If you use serde_json instead, turn on its feature float_roundtrip.

use std::collections::BTreeMap;

const HELLO: &str = r#""protocol":1,"name":"my-cart","ops":["entropy","fit"],"accepts":["numeric"]"#;

type Row<'a> = (Vec<f64>, &'a str);

fn entropy(counts: &[f64]) -> f64 {
    let total: f64 = counts.iter().sum();
    counts.iter().filter(|&&n| n > 0.0).map(|n| -n / total * (n / total).log2()).sum()
}

fn tally<'a>(rows: &[&Row<'a>]) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    rows.iter().for_each(|row| *counts.entry(row.1).or_default() += 1);
    counts
}

fn total_gini(rows: &[&Row]) -> f64 {
    let squares: usize = tally(rows).values().map(|n| n * n).sum();
    rows.len() as f64 - squares as f64 / rows.len() as f64
}

/// Adds the tree for these rows to `nodes`, as JSON, and returns the place of its root.
fn grow(rows: &[&Row], names: &[&str], nodes: &mut Vec<String>) -> usize {
    let (place, labels) = (nodes.len(), tally(rows));
    let commonest = labels.iter().max_by_key(|(_, &count)| count).unwrap().0;
    nodes.push(format!(r#"{{"predict":{commonest}}}"#));
    let mut splits = vec![];
    for (column, name) in names.iter().enumerate().filter(|_| labels.len() > 1) {
        let mut values: Vec<f64> = rows.iter().map(|row| row.0[column]).collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        for pair in values.windows(2) {
            let (left, right): (Vec<&Row>, Vec<&Row>) =
                rows.iter().partition(|row| row.0[column] <= pair[0]);
            let score = total_gini(&left) + total_gini(&right);
            splits.push((score, name, (pair[0] + pair[1]) / 2.0, [left, right]));
        }
    }
    if let Some((_, name, threshold, sides)) = splits.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
        let children = sides.map(|side| grow(&side, names, nodes));
        nodes[place] = format!(r#"{{"feature":{name},"threshold":{threshold:?},"children":{children:?}}}"#);
    }
    place
}

fn answer(request: &str) -> String {
    match field(request, "op") {
        r#""hello""# => HELLO.to_string(),
        r#""entropy""# => format!(r#""value":{:?}"#, entropy(&numbers(field(request, "counts")))),
        _ if field(request, "task") != r#""classification""# => {
            r#""unsupported":"it grows only classification trees""#.to_string()
        }
        _ => {
            let names: Vec<_> = parts(field(request, "columns")).map(|c| field(c, "name")).collect();
            let values = parts(field(request, "rows")).map(numbers);
            let rows: Vec<Row> = values.zip(parts(field(request, "targets"))).collect();
            let mut nodes = vec![];
            grow(&rows.iter().collect::<Vec<_>>(), &names, &mut nodes);
            format!(r#""nodes":[{}]"#, nodes.join(","))
        }
    }
}

fn main() {
    for line in std::io::stdin().lines().map(Result::unwrap) {
        println!(r#"{{"id":{},{}}}"#, field(&line, "id"), answer(&line));
    }
}

/// The items of a JSON array, or the keys and values of an object in turn, each still as JSON.
fn parts(json: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut quoted, mut escaped) = (0, false, false);
    let separates = move |letter: char| {
        match letter {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '"' => quoted = !quoted,
            '[' | '{' if !quoted => depth += 1,
            ']' | '}' if !quoted => depth -= 1,
            ',' | ':' => return !quoted && depth == 0,
            _ => {}
        }
        false
    };
    json[1..json.len() - 1].split(separates).map(str::trim)
}

fn field<'a>(object: &'a str, key: &str) -> &'a str {
    let items: Vec<_> = parts(object).collect();
    items.chunks(2).find(|pair| pair[0].trim_matches('"') == key).map_or("null", |pair| pair[1])
}

fn numbers(array: &str) -> Vec<f64> {
    parts(array).map(|number| number.parse().unwrap()).collect()
}
