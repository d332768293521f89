// Searching, for the page and for the SVG.

const TIME_LIMIT_MS = 2000;
const TOO_SLOW = "That expression takes too long: try a simpler one";
const SYNTAX = /[\\^$.*+?()[\]{}|]/;

export interface Answer {
  /** The texts that match. */
  found: Set<string>;
  /** Why the search was given up, or "". */
  refusal: string;
}

interface Job {
  pattern: RegExp;
  texts: string[];
}

/** The worker's program. It is sent there as text, so it can use nothing else in this file. */
function work(): void {
  onmessage = ({ data: { pattern, texts } }: MessageEvent<Job>) => {
    postMessage(null);
    postMessage(texts.filter((text) => pattern.test(text)));
  };
}

function findLiterally(query: string, texts: string[]): string[] {
  const ignoresCase = query === query.toLowerCase();
  return texts.filter((text) => (ignoresCase ? text.toLowerCase() : text).includes(query));
}

/** The query as a regular expression, or null if it is only plain text. */
function compile(query: string): RegExp | null {
  if (!SYNTAX.test(query)) return null;
  try {
    return new RegExp(query, /[A-Z]/.test(query.replace(/\\./g, "")) ? "" : "i");
  } catch {
    return null;
  }
}

/**
 * A query that occurs in one of the texts as it stands, like `operator[]`, is taken literally, and
 * any other is a regular expression. A capital makes case matter. An expression can backtrack for
 * years, and only a worker can be stopped in the middle of one, so that is where it runs.
 */
export class Search {
  /** This is null for an empty query. It stays the last answer while a worker is busy. */
  answer: Answer | null = null;
  /** Whether `answer` still belongs to an earlier query. */
  isWaiting = false;
  private query = "";
  private worker: Worker | null = null;
  private timer = 0;
  /** The texts to search next, if they changed while the worker was busy. */
  private newerTexts: string[] | null = null;
  private readonly program = URL.createObjectURL(
    new Blob([`(${work.toString()})()`], { type: "text/javascript" }),
  );

  /** `onLateAnswer` is called when an answer comes after `ask` has returned. */
  constructor(private readonly onLateAnswer: () => void) {}

  ask(query: string, texts: string[]): void {
    const isRepeat = query === this.query;
    if (isRepeat && this.worker) this.newerTexts = texts;
    if (isRepeat && (this.worker || this.answer?.refusal)) return;
    this.stop();
    this.query = query;
    const found = findLiterally(query, texts);
    const pattern = found.length === 0 && compile(query);
    if (pattern) this.start({ pattern, texts });
    else this.answer = query === "" ? null : { found: new Set(found), refusal: "" };
    this.isWaiting = this.worker !== null && !isRepeat;
  }

  private start(job: Job): void {
    this.worker = new Worker(this.program);
    const refuse = (): void => this.finish({ found: new Set(), refusal: TOO_SLOW });
    // Firefox gives up on some expressions by itself, with an error.
    this.worker.onerror = (event) => {
      event.preventDefault();
      refuse();
    };
    // The first message says that it has begun, so a slow start is not held against the query.
    this.worker.onmessage = ({ data }: MessageEvent<string[] | null>) => {
      if (data) this.finish({ found: new Set(data), refusal: "" });
      else this.timer = setTimeout(refuse, TIME_LIMIT_MS);
    };
    this.worker.postMessage(job);
  }

  private finish(answer: Answer): void {
    const { newerTexts } = this;
    this.stop();
    this.answer = answer;
    this.isWaiting = false;
    if (newerTexts) this.ask(this.query, newerTexts);
    this.onLateAnswer();
  }

  private stop(): void {
    clearTimeout(this.timer);
    if (this.worker) this.worker.onmessage = null;
    this.worker?.terminate();
    this.worker = this.newerTexts = null;
  }
}
