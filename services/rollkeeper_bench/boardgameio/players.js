// Plays matches with one move in flight each, and prints the waits as JSON.
// It speaks the wire protocol itself, since boardgame.io's client would also run each move here.
const { io } = require("socket.io-client");

// The store rewrites a match's whole log with each move, so a longer match would slow it down.
const MOVES_A_MATCH = 50;
const PLAYER = "0";
const ADD = { type: "MAKE_MOVE", payload: { type: "add", args: [], playerID: PLAYER } };

const [matches, warmUp, seconds] = process.argv.slice(2).map(Number);
const from = performance.now() + 1000 * warmUp;
const until = from + 1000 * seconds;
const tally = { waits_ms: [], moves: 0 };

function ask(socket, event, ...args) {
  return new Promise((answered) => socket.once(event, answered).emit(event, ...args));
}

async function play(seat) {
  for (let number = 0; performance.now() < until; number++) {
    const match = `${process.pid}-${seat}-${number}`;
    const socket = io(`http://127.0.0.1:${process.env.PORT}/counting`, { transports: ["websocket"], forceNew: true });
    await ask(socket, "sync", match, PLAYER, undefined, 1);
    for (let state = 0; state < MOVES_A_MATCH && performance.now() < until; state++) {
      const sent = performance.now();
      await ask(socket, "update", ADD, state, match, PLAYER);
      const answered = performance.now();
      tally.moves++;
      if (from < answered && answered <= until) tally.waits_ms.push(answered - sent);
    }
    socket.close();
  }
}

Promise.all(Array.from({ length: matches }, (_, seat) => play(seat))).then(() => console.log(JSON.stringify(tally)));
