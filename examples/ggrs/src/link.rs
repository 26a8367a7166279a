//! A UDP socket on loopback that delays, reorders and loses packets, as the internet does.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};

use ggrs::{Message, NonBlockingSocket};

use crate::scramble;

/// In frames, one way: 50 to 100 ms. Frames are counted, so a slow machine sees the same network.
const DELAY: std::ops::RangeInclusive<u64> = 3..=6;
/// One packet in so many is lost.
const LOSS: u64 = 10;

pub struct Link {
    socket: UdpSocket,
    /// ggrs polls once a frame.
    frame: u64,
    dice: u64,
    /// Each with the frame on which it is due.
    delayed: Vec<(u64, SocketAddr, Vec<u8>)>,
}

impl Link {
    /// On any free port.
    pub fn open(seed: u64) -> io::Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, frame: 0, dice: seed, delayed: Vec::new() })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    fn roll(&mut self, sides: u64) -> u64 {
        self.dice = scramble(self.dice);
        self.dice % sides
    }
}

impl NonBlockingSocket<SocketAddr> for Link {
    fn send_to(&mut self, message: &Message, to: &SocketAddr) {
        if self.roll(LOSS) != 0 {
            let due = self.frame + DELAY.start() + self.roll(DELAY.count() as u64);
            let packet = postcard::to_stdvec(message).expect("a message is plain data");
            self.delayed.push((due, *to, packet));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        self.frame += 1;
        for (_, to, packet) in self.delayed.extract_if(.., |(due, ..)| *due <= self.frame) {
            // A packet that cannot be sent is one more that is lost.
            _ = self.socket.send_to(&packet, to);
        }
        let (mut messages, mut buffer) = (Vec::new(), [0; 4096]);
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            messages.extend(postcard::from_bytes(&buffer[..length]).map(|it| (from, it)));
        }
        messages
    }
}
