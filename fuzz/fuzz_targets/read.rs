//! The file readers. `FUZZ_FORMAT` keeps the input to one of them, by the way that it starts.
#![no_main]

use std::sync::LazyLock;

static START: LazyLock<&[u8]> = LazyLock::new(|| match std::env::var("FUZZ_FORMAT").as_deref() {
    Ok("rle") => b"x = ",
    Ok("macrocell") => b"[M2]\n",
    Ok("life") => b"#Life 1.0",
    Ok("mcell") => b"#MCell 4.20\n#",
    Ok("cells") => b"!",
    Ok("apgcode") => b"xs1_",
    Ok("brackets") => b"[[",
    Ok("summary") => br#"{"population":0,"bbox":null,"generation":"#,
    Ok("delimited") => b"0",
    Ok("pbm") => b"P",
    Ok("npy") => b"\x93NUMPY",
    Ok("table") => b"x = 2, y = 1, rule = R\nAA!\n@RULE R\n@TABLE\n",
    Ok("tree") => b"x = 2, y = 1, rule = R\nAA!\n@RULE R\n@TREE\n",
    _ => b"",
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The samples that fuzzing begins with have their start already.
    let rest = bytes.strip_prefix(*START).unwrap_or(bytes);
    rpento_fuzz::check(rpento::format::Reader::new(), &[*START, rest].concat());
});
