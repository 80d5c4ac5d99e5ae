//! Rule strings, grid suffixes and counts.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    rpento_fuzz::check(rpento::format::Reader::new().rule(text).clip(true), b"b2o$2o$bo!");
    if let Ok(count) = text.parse::<rpento::Int>() {
        assert_eq!(count.to_string().parse::<rpento::Int>().ok(), Some(count));
    }
});
