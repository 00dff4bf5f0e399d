//! Files as spreadsheets, R and pandas save them.

use crate::{HEADER, assert_refused, read, try_read};

const CLEAN: &str = "state,action,next_state,probability,cost\n\
                     usé,run,usé,0.75,-1.5\n\
                     usé,run,mort,0.25,2\n";

#[test]
fn every_way_of_saving_gives_the_clean_files_model() {
    let variants = [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().into(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace('\n', ",,\n\n,,,,\n  \n# a note\n"),
        CLEAN.replace("0.75", "3/4").replace("0.25", "25%").replace('-', "−"),
        CLEAN.replace("0.75", "\"0,75\""),
        CLEAN.replace("usé", " \"usé\" "),
        CLEAN.replace(HEADER, "State,ACTION,Next state,Probability ,Cost"),
        CLEAN.replace(HEADER, r#""idstatefrom","idaction","idstateto","probability","cost""#),
        format!("sep=,\nCosts by state, action, and 5\" gauge,,\n\n{CLEAN}"),
        format!(",{HEADER}\n0,usé,run,usé,0.75,-1.5\n1,usé,run,mort,0.25,2\n"),
        "cost,note,probability,next_state,action,state\n2,\"a,\nb\",0.25,mort,run,usé\n-1.5,,.75,usé,run,usé"
            .into(),
    ];
    for variant in variants {
        assert_eq!(read(&variant).model, read(CLEAN).model, "{variant}");
    }
    let utf16: Vec<_> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16), read(CLEAN));
}

#[test]
fn ids_from_a_float_column_are_integers() {
    let floats = read(format!("{HEADER}\n1,0.0,1e+05,0.5,1\n1.0,0,1.000e+00,0.5,1\n"));
    assert_eq!(floats, read(format!("{HEADER}\n1,0,100000,0.5,1\n1,0,1,0.5,1\n")));
}

#[test]
fn a_mark_that_may_separate_thousands_is_refused_unless_the_file_settles_it() {
    let file = |separator: &str, p: &str, cost: &str| {
        format!("{HEADER}\na,x,a,P,C\na,x,b,P,0\n").replace(',', separator).replace('P', p).replace('C', cost)
    };
    assert_refused(try_read(file(",", "0.5", "\"1,500\"")), Some(2), "thousands");
    assert_refused(try_read(file(";", "0,5", "1.500")), Some(2), "thousands");
    assert_refused(try_read(file("\t", "1/2", "1,500")), Some(2), "thousands");
    for settled in [file("\t", "0,5", "1,500"), file(";", "1/2", "1,500"), file(";", "0.5", "1.500")] {
        assert_eq!(read(settled).model.expected_cost(0), 0.75);
    }
}

#[test]
fn a_malformed_table_is_refused_with_its_line() {
    assert_refused(try_read(""), None, "empty");
    assert_refused(try_read("0,0,0,1,1\n"), None, "no header");
    assert_refused(try_read(format!("{HEADER}\na,x,a,1,2,5\n")), Some(2), "6 cells");
    assert_refused(try_read(format!("{HEADER}\n\n\"a,x,a,1,2\nb,x,b,1,2\n")), Some(3), "never closed");
    assert_refused(try_read([HEADER.as_bytes(), b"\r\n\r\nus\xe9,x,a,1,2"].concat()), Some(3), "UTF-8");
    assert_refused(try_read(vec![b'a'; 1 << 21]), Some(1), "longer than");
}

#[test]
fn lines_are_counted_across_a_long_file() {
    let rows: String = (0..100_000).map(|state| format!("é{state},x,é{state},1,0\r\n")).collect();
    assert_refused(try_read(format!("{HEADER}\r\n{rows}a,x,a,NaN,0\r\n")), Some(100_002), "'NaN'");
}
