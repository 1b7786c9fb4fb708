//! An HTTP API on loopback that records its requests, and answers as a test says, however badly.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Debug, Clone)]
pub struct Received {
    /// The method and the target, as in `GET /a?b=c`.
    pub line: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// Which connection it came on, from 0.
    pub connection: usize,
}

impl Received {
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|header| header.0 == name);
        found.map(|header| &*header.1)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

pub struct Upstream {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

/// Writes a whole response. `head` is a status, then any header lines.
pub fn respond(stream: &mut TcpStream, head: &str, body: impl AsRef<[u8]>) {
    let body = body.as_ref();
    let head = head.replace('\n', "\r\n");
    let head = format!("HTTP/1.1 {head}\r\ncontent-length: {}\r\n\r\n", body.len());
    let _ = stream.write_all(&[head.as_bytes(), body].concat());
}

impl Upstream {
    pub fn start(answer: impl Fn(&Received, &mut TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let upstream = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            received: Arc::default(),
        };
        let received = Arc::clone(&upstream.received);
        let answer = Arc::new(answer);
        std::thread::spawn(move || {
            for (connection, stream) in listener.incoming().flatten().enumerate() {
                let received = Arc::clone(&received);
                let answer = Arc::clone(&answer);
                std::thread::spawn(move || {
                    let mut stream = BufReader::new(stream);
                    while let Some(request) = read(&mut stream, connection) {
                        received.lock().unwrap().push(request.clone());
                        answer(&request, stream.get_mut());
                    }
                });
            }
        });
        upstream
    }

    /// One that gives the same response to everything.
    pub fn answering(head: &str, body: impl Into<Vec<u8>>) -> Self {
        let head = head.to_owned();
        let body = body.into();
        Self::start(move |_, stream| respond(stream, &head, &body))
    }

    /// The requests since the last look.
    pub fn take(&self) -> Vec<Received> {
        std::mem::take(&mut self.received.lock().unwrap())
    }

    #[track_caller]
    pub fn take_one(&self) -> Received {
        let mut requests = self.take();
        assert_eq!(requests.len(), 1, "{requests:?}");
        requests.remove(0)
    }
}

fn read(stream: &mut BufReader<TcpStream>, connection: usize) -> Option<Received> {
    let mut lines = stream.by_ref().lines().map_while(Result::ok);
    let line = lines.next()?.rsplit_once(' ')?.0.to_owned();
    let headers = lines.map_while(|line| {
        let (name, value) = line.split_once(':')?;
        Some((name.to_lowercase(), value.trim().to_owned()))
    });
    let mut request = Received {
        line,
        headers: headers.collect(),
        body: Vec::new(),
        connection,
    };
    request.body = vec![
        0;
        request
            .header("content-length")
            .unwrap_or("0")
            .parse()
            .ok()?
    ];
    stream.read_exact(&mut request.body).ok()?;
    Some(request)
}
