//! Who the viewer's server answers. The page itself is tested in a browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use crate::Shell;

struct Server {
    child: Child,
    host: String,
    token: String,
}

impl Server {
    fn start(shell: &Shell) -> Self {
        let (mut child, mut address) = (shell.start("exec rpento view glider --no-open"), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
        let [_, _, host, token, _] = Vec::from_iter(address.split('/').map(String::from)).try_into().unwrap();
        assert!(host.starts_with("127.0.0.1:") && token.len() == 32);
        Self { child, host, token }
    }

    fn ask(&self, request: &str, headers: &str, body: &str) -> String {
        let (mut stream, mut response) = (TcpStream::connect(&self.host).unwrap(), String::new());
        let head = format!(
            "{request} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        // A server that refuses a body need not wait for all of it.
        let _ = stream
            .write_all((head.replace("TOKEN", &self.token).replace("HOST", &self.host) + body).as_bytes());
        let _ = stream.read_to_string(&mut response);
        response
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

#[test]
fn only_its_own_page_is_answered() {
    let shell = Shell::new();
    let server = Server::start(&shell);
    assert_ne!(server.token, Server::start(&shell).token);
    for (request, headers, status) in [
        ("GET /TOKEN/", "Host: HOST", "200"),
        ("POST /TOKEN/state", "Host: HOST\r\nOrigin: http://HOST", "200"),
        ("GET /", "Host: HOST", "403"),
        ("POST /0123/state", "Host: HOST", "403"),
        ("GET /TOKEN/", "Host: elsewhere.example", "403"),
        ("GET /TOKEN/", "Host: localhost.elsewhere.example:80", "403"),
        ("POST /TOKEN/state", "Host: HOST\r\nOrigin: http://elsewhere.example", "403"),
        ("POST /TOKEN/state", "Host: HOST\r\nOrigin: null", "403"),
    ] {
        assert_eq!(&server.ask(request, headers, "")[9..12], status, "{request} {headers}");
    }
    assert_eq!(&server.ask("POST /TOKEN/act", "Host: HOST", &" ".repeat((1 << 20) + 1))[9..12], "413");
}

#[test]
fn nothing_from_the_page_is_taken_as_a_path() {
    let shell = Shell::new();
    let server = Server::start(&shell);
    shell.write("secret.rle", "7o!");
    shell.write("block", "7o!");
    for (request, body) in [
        ("GET /TOKEN/secret.rle", ""),
        ("POST /TOKEN/load", "secret.rle"),
        ("POST /TOKEN/export", "secret.rle"),
    ] {
        assert!(server.ask(request, "Host: HOST", body).starts_with("HTTP/1.1 40"), "{request}");
    }
    assert!(server.ask("POST /TOKEN/load", "Host: HOST", "block").contains(r#""population":"4""#));
    assert_eq!(shell.read("secret.rle"), "7o!");
}
