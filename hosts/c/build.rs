//! Names the shared library, so that a program finds it wherever it is installed.

fn main() {
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libnpcsim.so"),
        Ok("macos") => {
            println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libnpcsim.dylib");
        }
        _ => {}
    }
    println!("cargo::rerun-if-changed=build.rs");
}
