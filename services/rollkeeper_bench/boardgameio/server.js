// boardgame.io on PostgreSQL, with the cheapest game that it can run.
const { Server } = require("boardgame.io/server");
const { PostgresStore } = require("bgio-postgres");

const counting = {
  name: "counting",
  setup: () => ({ count: 0 }),
  moves: { add: ({ G }) => void (G.count += 1) },
  // Otherwise every move would store all the turn's earlier states too.
  disableUndo: true,
};

async function main() {
  const db = new PostgresStore(process.env.DATABASE_URL, { logging: false });
  const server = Server({ games: [counting], db, origins: false });
  await db.connect();
  // Its own `run` would listen on every interface.
  server.app.listen(Number(process.env.PORT), "127.0.0.1", () => console.log("listening"));
}

main();
