// scenes.js SCENE...: burns CPU time in known places.
// Each call of burn() first prints its callers as JSON, as V8's own stack traces have them.
const fs = require("fs");
const vm = require("vm");
const zlib = require("zlib");
const { Worker, isMainThread } = require("worker_threads");

const DATA = Buffer.alloc(200_000, "unspool");
let sink = 0;

function spin() {
  for (let i = 0; i < 100_000; i++) sink = (sink * 31 + i) | 0;
}

function squeeze() {
  zlib.deflateSync(DATA);
}

function litter() {
  const kept = [];
  for (let i = 0; i < 20_000; i++) kept.push({ i, text: `${i}` });
  sink += kept.length;
}

// Prints the callers of the function that calls this.
function printCallers() {
  Error.stackTraceLimit = Infinity;
  Error.prepareStackTrace = (_, sites) => sites;
  const sites = new Error().stack.slice(2).filter((site) => site.getFileName() && !site.isAsync());
  const callers = sites.map((site) => [
    site.getFunctionName(),
    site.getFileName(),
    site.getLineNumber(),
  ]);
  fs.writeSync(1, `${JSON.stringify(callers.reverse())}\n`);
}

function burn(work = spin, milliseconds = 60) {
  printCallers();
  const used = () => process.cpuUsage().user / 1000;
  for (const end = used() + milliseconds; used() < end; ) work();
}

// The optimiser inlines each of these into the next. While `asks` is set, small() prints its callers.
let asks = true;

function small(x, rounds) {
  if (asks) printCallers();
  for (let i = 0; i < rounds; i++) x = (x * 31 + i) | 0;
  return x;
}

function twice(x) {
  x = small(x, 300);
  return small(x, 900);
}

// It is called once, so only replacing it on the stack can optimise it.
function longLoop(rounds) {
  let x = 1;
  for (let i = 0; i < rounds; i++) {
    x = twice(x);
    asks = false;
  }
  return x;
}

// Comparing two strings is a builtin that needs no frame.
function isSame(one, other) {
  return one === other;
}

function compare(texts) {
  for (let i = 0; i < 1000; i++) sink += isSame(texts[i % 2], texts[2 + (i % 2)]) ? 1 : 0;
}

// Has the functions run, which calls the unnamed number 2, which calls crunch, which loops.
function wasmModule() {
  const sized = (bytes) => [bytes.length, ...bytes];
  const list = (...items) => [items.length, ...items.flat()];
  const text = (name) => sized([...Buffer.from(name)]);
  const body = (...code) => sized([0, ...code, 0x0b]);
  const countDown = [0x03, 0x40, 0x20, 0, 0x41, 1, 0x6b, 0x22, 0, 0x0d, 0, 0x0b];
  const sections = [
    [1, list([0x60, 1, 0x7f, 0])],
    [2, list([...text("host"), ...text("unused"), 0, 0])],
    [3, list(0, 0, 0)],
    [7, list([...text("run"), 0, 3])],
    [10, list(body(...countDown), body(0x20, 0, 0x10, 1), body(0x20, 0, 0x10, 2))],
    [0, [...text("name"), 1, ...sized(list([1, ...text("crunch")], [3, ...text("run")]))]],
  ];
  const bytes = sections.flatMap(([id, content]) => [id, ...sized(content)]);
  return new WebAssembly.Module(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0, ...bytes]));
}

class Cart {
  constructor() {
    burn();
  }

  total() {
    [1].forEach(function each() {
      burn(squeeze);
    });
  }
}

function* numbers() {
  yield 1;
  burn();
}

async function later() {
  await null;
  burn();
}

// So many of its variables are captured that V8 keeps their names in a table.
const names = Array.from({ length: 80 }, (_, i) => `v${i}`);
const CROWDED = `(function crowded(burn) { let ${names}; burn(); return () => [${names}]; })`;

const scenes = {
  calls() {
    new Cart().total();
    sink += [...numbers()].length;
    const 合計 = () => burn();
    合計();
    vm.runInThisContext(CROWDED, { filename: `/made/${"long/".repeat(4)}${process.pid}.js` })(burn);
    later();
  },

  collects() {
    burn(litter, 400);
  },

  hot() {
    burn(spin, 400);
  },

  inlines() {
    sink += longLoop(100_000);
  },

  frameless() {
    const texts = Array.from({ length: 4 }, () => Buffer.alloc(2000, "a").toString());
    burn(() => compare(texts), 500);
  },

  // Each kind of line ending counts once, and so does the offset that the script was given.
  endings() {
    const source = "(function endings(burn) {\r\n\r/* \u2028 \u2029 é */\nburn();\n})";
    vm.runInThisContext(source, { filename: "endings.js", lineOffset: 100 })(burn);
  },

  regexps() {
    const text = "ab".repeat(1000);
    burn(() => /(a|b)*c/.test(text), 150);
    burn(() => text.replace(/(?:a|b)+d/g, ""), 150);
  },

  wasm() {
    const { run } = new WebAssembly.Instance(wasmModule(), { host: { unused() {} } }).exports;
    burn(() => run(300_000_000), 300);
  },

  // Each function is collected before the next is made.
  reuse() {
    for (let i = 10; i < 40; i++) {
      const source = `(function made_${i}(burn) { burn(undefined, 5); })`;
      vm.runInThisContext(source, { filename: `made_${i}.js` })(burn);
      globalThis.gc();
    }
  },

  worker() {
    new Worker(__filename);
  },

  forever() {
    for (;;) new Cart().total();
  },

  waits() {
    fs.writeSync(1, "waiting\n");
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  },
};

function inWorker() {
  burn(spin, 100);
}

if (isMainThread) {
  for (const scene of process.argv.slice(2)) scenes[scene]();
} else {
  inWorker();
}
