//! Files that the first release stored open with the results that it gave.

use serde_json::Value;

use crate::Folder;

fn numbers(value: &Value) -> Vec<f64> {
    let entries = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    entries.iter().map(|entry| entry.as_f64().unwrap()).collect()
}

#[test]
fn version_1_of_every_stored_file_gives_its_result() {
    let folder = Folder::copy_of("released");
    for case in serde_json::from_str::<Vec<Value>>(&folder.read("cases.json")).unwrap() {
        let command = case["command"].as_str().unwrap();
        let (got, expected) =
            (numbers(&folder.json(command)[case["key"].as_str().unwrap()]), numbers(&case["expected"]));
        let close =
            |(got, expected): (&f64, &f64)| (got - expected).abs() <= (1e-6 * expected.abs()).max(1e-7);
        assert!(got.len() == expected.len() && got.iter().zip(&expected).all(close), "{command}: {got:?}");
    }
}
