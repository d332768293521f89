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

function burn(work = spin, milliseconds = 60) {
  Error.stackTraceLimit = Infinity;
  Error.prepareStackTrace = (_, sites) => sites;
  const sites = new Error().stack.slice(1).filter((site) => site.getFileName() && !site.isAsync());
  const callers = sites.map((site) => [site.getFunctionName(), site.getFileName()]);
  fs.writeSync(1, `${JSON.stringify(callers.reverse())}\n`);
  const used = () => process.cpuUsage().user / 1000;
  for (const end = used() + milliseconds; used() < end; ) work();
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
