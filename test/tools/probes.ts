// The same tools in both languages. Each tries one thing that the sandbox has a rule about.

export const PROBES = [
  ...['read(path)', 'write(path)', 'connect(port)', 'variable(name)', 'start(program)'],
  ...['count', 'spin', 'hold(mb)', 'hold_in_child(mb)', 'chatter', 'give(kb)', 'crash'],
  ...['leave_child(tag)', 'wait_with_child(tag)', 'leave_ticker'],
];

const python = `
import os, socket, subprocess, sys, threading, time

calls = 0

def read(path):
    return open(path).read()

def write(path):
    with open(path, "w") as file:
        file.write("changed")

def connect(port):
    return socket.create_connection(("127.0.0.1", port)).recv(5)

def variable(name):
    return os.environ.get(name)

def start(program):
    return subprocess.check_output([program], text=True)

def count():
    global calls
    calls += 1
    return calls

def spin():
    while True:
        pass

def hold(mb):
    held = b"x" * (mb << 20)
    time.sleep(0.3)
    return len(held) >> 20

def hold_in_child(mb):
    subprocess.run([sys.executable, "-c", f"import time; held = b'x' * ({mb} << 20); time.sleep(3)"])

def chatter():
    while True:
        print("x" * 100)

def give(kb):
    return "x" * (kb * 1024)

def crash():
    print("last words")
    os._exit(7)

def leave_child(tag):
    subprocess.run(["sh", "-c", 'sh -c "sleep 20; :" "$0" &', tag])

def wait_with_child(tag):
    subprocess.run(["sh", "-c", "sleep 20; :", tag])

def leave_ticker():
    def tick():
        while True:
            with open("ticks", "a") as file:
                file.write(".")
            time.sleep(0.005)
    threading.Thread(target=tick).start()
    time.sleep(0.05)
`;

const typescript = `
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { setTimeout } from 'node:timers/promises';

let calls = 0;

export function read(path: string) {
  return readFileSync(path, 'utf8');
}
export function write(path: string) {
  writeFileSync(path, 'changed');
}
export async function connect(port: number) {
  return String(await once(createConnection(port, '127.0.0.1'), 'data'));
}
export function variable(name: string) {
  return process.env[name];
}
export function start(program: string) {
  return execFileSync(program, { encoding: 'utf8' });
}
export function count() {
  return ++calls;
}
export function spin() {
  for (;;);
}
export async function hold(mb: number) {
  const held = Buffer.alloc(mb << 20, 1);
  await setTimeout(300);
  return held.length >> 20;
}
export function hold_in_child(mb: number) {
  const code = 'const held = Buffer.alloc(' + mb + ' << 20, 1); setTimeout(() => held, 3000)';
  spawnSync(process.execPath, ['-e', code]);
}
export function chatter() {
  for (;;) console.log('x'.repeat(100));
}
export function give(kb: number) {
  return 'x'.repeat(kb * 1024);
}
export function crash() {
  console.log('last words');
  process.exit(7);
}
export function leave_child(tag: string) {
  spawnSync('sh', ['-c', 'sh -c "sleep 20; :" "$0" &', tag], { stdio: 'ignore' });
}
export function wait_with_child(tag: string) {
  spawnSync('sh', ['-c', 'sleep 20; :', tag]);
}
export async function leave_ticker() {
  setInterval(() => appendFileSync('ticks', '.'), 5);
  await setTimeout(50);
}
`;

export const LANGUAGES = [
  { language: 'Python', file: 'tools.py', code: python, programs: ['python3'] },
  { language: 'TypeScript', file: 'tools.ts', code: typescript, programs: [] },
];
