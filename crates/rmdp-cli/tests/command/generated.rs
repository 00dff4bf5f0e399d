//! The built-in whose rows are generated.

use crate::Folder;

fn initial_value(folder: &Folder, arguments: &str) -> f64 {
    folder.json(&format!("solve {arguments}"))["initial_value"].as_f64().unwrap()
}

#[test]
fn perishable_has_the_reference_values() {
    for (options, value) in [
        ("life=2", 1510.470057),
        ("life=2 --set kl:0.05", 1785.070476),
        ("life=3", 1479.058898),
        ("life=4", 1477.212624),
    ] {
        let found =
            initial_value(&Folder::new(), &format!("perishable:{options} --discount 0.99 --tolerance 1e-7"));
        assert!((found - value).abs() < 1e-6, "{options}: {found}");
    }
}

#[test]
fn its_stored_table_gives_the_same_answers() {
    let folder = Folder::new();
    folder.text("convert perishable:max-order=4 shop.csv");
    for options in ["--average --set tv:0.1", "--horizon 5 --set chi2:0.1 --expected-costs"] {
        let [generated, stored] = ["perishable:max-order=4", "shop.csv"]
            .map(|model| initial_value(&folder, &format!("{model} {options}")));
        assert!((generated - stored).abs() < 1e-5, "{options}");
    }
}

#[test]
fn what_would_store_too_much_is_refused() {
    Folder::new().fails(1, "explain perishable:life=8 --discount 0.9", &["whole table", "memory"]);
}
