// Driftline's OpenCode plugin, version 1. `driftline plugin opencode` writes this file.
// It hands each session to `driftline hook` as the work happens. Nothing here makes OpenCode wait or fail.
import { spawn } from "node:child_process";

const COMMAND = ["driftline", "hook", "opencode"];
const BUSY_DELAY_MS = 15_000;
// In the middle of a turn, report only after this much growth: the reports then add up to a few sessions.
const GROWTH = 1.25;
const DEEPEST_SUB_AGENT = 16;

export const Driftline = async ({ client }) => {
  const timers = new Map();
  const reportedSizes = new Map();
  const pending = new Set();

  const session = async (id) => (await client.session.get({ path: { id } })).data;

  async function rootOf(info) {
    let root = info.parentID;
    for (let depth = 0; root && depth < DEEPEST_SUB_AGENT; depth++) {
      const parent = (await session(root))?.parentID;
      if (!parent) break;
      root = parent;
    }
    return root;
  }

  async function report(id, busy) {
    const [info, listed] = await Promise.all([session(id), client.session.messages({ path: { id } })]);
    const text = JSON.stringify({ info: { ...info, rootID: await rootOf(info) }, messages: listed.data });
    if (busy && text.length < (reportedSizes.get(id) ?? 0) * GROWTH) return;
    reportedSizes.set(id, text.length);
    const hook = spawn(COMMAND[0], COMMAND.slice(1), { detached: true, stdio: ["pipe", "ignore", "ignore"] });
    hook.unref();
    await new Promise((done) => {
      hook.on("error", done);
      hook.stdin.on("error", done);
      hook.stdin.end(text, done);
    });
  }

  function start(id, busy) {
    clearTimeout(timers.get(id));
    timers.delete(id);
    const work = report(id, busy).catch(() => {});
    pending.add(work);
    work.then(() => pending.delete(work));
  }

  return {
    event: async ({ event }) => {
      const id = event.properties?.sessionID ?? event.properties?.info?.sessionID;
      if (event.type === "session.idle") {
        start(id, false);
      } else if (event.type === "message.updated" && !timers.has(id)) {
        const timer = setTimeout(() => start(id, true), BUSY_DELAY_MS);
        timer.unref?.();
        timers.set(id, timer);
      }
    },
    // `opencode run` exits as soon as the session is idle; the last report gets a second to leave.
    dispose: () => Promise.race([Promise.all(pending), new Promise((done) => setTimeout(done, 1000).unref?.())]),
  };
};
