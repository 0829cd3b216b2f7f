import { createHash, timingSafeEqual } from 'node:crypto';
import type { Socket } from 'node:net';
import { EXIT, messageOf, UserError } from '../../errors.ts';
import type { Store } from '../../store/store.ts';
import type { Actions } from './actions.ts';
import { type Allowance, LONGEST_OPENING, MOST_CONNECTIONS, OPENING_MS } from './limits.ts';
import { LONGEST_INPUT, type Opening } from './protocol.ts';
import { Wire } from './wire.ts';

/** What a token stands for. */
export interface Grant {
  store: Store;
  runId: string;
  token: string;
  actions: Actions;
  allowance: Allowance;
}

/** Takes one run's connections, checks their token, and passes each on. */
export class Reception {
  readonly #grant: Grant;
  readonly #visits = new Set<Promise<void>>();

  constructor(grant: Grant) {
    this.#grant = grant;
  }

  receive(socket: Socket): void {
    const visit = this.#serve(new Wire(socket)).finally(() => this.#visits.delete(visit));
    this.#visits.add(visit);
  }

  /** Resolves once the commands of closed connections are dead. */
  async emptied(): Promise<void> {
    await Promise.all(this.#visits);
  }

  async #serve(wire: Wire): Promise<void> {
    try {
      if (this.#visits.size >= MOST_CONNECTIONS) {
        throw new UserError(`This run has ${MOST_CONNECTIONS} calls open already. Wait for one of them to end.`);
      }
      const opening = await this.#opening(wire);
      const exit = opening && (await this.#pass(opening, wire));
      if (exit !== undefined) await wire.send({ exit });
    } catch (error) {
      void wire.send({ err: `error: ${messageOf(error)}\n` });
      void wire.send({ exit: error instanceof UserError ? error.exitCode : EXIT.error });
    }
    // The visit counts until the socket is closed, so a client that never reads cannot hold more than its share.
    if (wire.closed.aborted) return;
    await new Promise((resolve) => wire.socket.once('close', resolve).destroySoon());
  }

  async #opening(wire: Wire): Promise<Opening | undefined> {
    const deadline = setTimeout(() => wire.socket.destroy(), OPENING_MS);
    const line = await wire.line(LONGEST_OPENING).finally(() => clearTimeout(deadline));
    if (!line) return undefined;
    const { token, args, input } = parse(line);
    if (typeof token !== 'string' || !timingSafeEqual(hashOf(token), hashOf(this.#grant.token))) {
      throw new UserError("That is not this run's token. Leave VP_RUN_TOKEN as the run was given it.");
    }
    if (!Array.isArray(args) || !args.every(isText) || !isText(input) || input.length > LONGEST_INPUT) {
      throw new UserError('The request is malformed. Use the vp on your PATH.');
    }
    return { token, args, input };
  }

  /** Resolves to the exit code, where there is one. */
  async #pass(opening: Opening, wire: Wire): Promise<number | undefined> {
    const grant = this.#grant;
    const [first] = opening.args;
    grant.allowance.spend('messages');
    if (first === 'mcp') return (await import('./mcp.ts')).serveMcp(grant, wire);
    if (first === 'tool') return (await import('./tool-command.ts')).callTool(grant, opening, wire);
    return (await import('./command.ts')).runCommand(grant, opening, wire);
  }
}

function parse(line: Buffer): Partial<Record<keyof Opening, unknown>> {
  try {
    return JSON.parse(line.toString()) ?? {};
  } catch {
    return {};
  }
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}

function hashOf(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
