// A Chat Completions server on loopback, which answers from a script.
import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface Message {
  role: string;
  content: string | null;
}

/** Prose, or a call of one tool. */
export type Reply = string | { tool: string; with: object };

const patience = 40_000;

export class Model {
  /** The last message of each request, in order. */
  readonly requests: Message[] = [];
  readonly #script: (last: Message) => Reply;
  readonly #events = new EventEmitter();
  readonly #server = createServer((request, response) => void this.#answer(request, response));
  #holding = false;
  #held: ServerResponse | undefined;

  constructor(script: (last: Message) => Reply) {
    this.#script = script;
  }

  /** Returns the base URL. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/v1`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  /** Does something that makes a request, and returns once that has come. Its reply waits for `release`. */
  async hold(act: () => Promise<void>): Promise<void> {
    this.#holding = true;
    await Promise.all([once(this.#events, "held", { signal: AbortSignal.timeout(patience) }), act()]);
  }

  /** Returns once the client has given up the request that is held. */
  async abandoned(): Promise<void> {
    if (this.#held?.closed === false) {
      await once(this.#held, "close", { signal: AbortSignal.timeout(patience) });
    }
  }

  release(): void {
    this.#holding = false;
    this.#events.emit("released");
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { messages } = (await json(request)) as { messages: Message[] };
    const last = messages.at(-1) ?? { role: "", content: null };
    this.requests.push(last);
    if (this.#holding) {
      this.#held = response;
      this.#events.emit("held");
      await once(this.#events, "released");
    }
    const chunks = [{ choices: [choice(this.#script(last))] }, { choices: [], usage: { prompt_tokens: 1000, completion_tokens: 200 } }];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("")}data: [DONE]\n\n`);
  }
}

function choice(reply: Reply): object {
  if (typeof reply === "string") {
    return { index: 0, delta: { role: "assistant", content: reply }, finish_reason: "stop" };
  }
  const call = {
    index: 0,
    id: crypto.randomUUID(),
    type: "function",
    function: { name: reply.tool, arguments: JSON.stringify(reply.with) },
  };
  return { index: 0, delta: { role: "assistant", tool_calls: [call] }, finish_reason: "tool_calls" };
}
