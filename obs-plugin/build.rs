fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // gilrs starts a hot-plug thread that cannot be stopped, so our code must stay mapped after OBS unloads us.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
