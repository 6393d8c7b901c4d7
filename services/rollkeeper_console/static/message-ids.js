// A message's id is the luck that it adds to the dice, so the browser makes it, and remembers that it did.

const KEY = "message-ids";
const MOST_REMEMBERED = 1000;

const remembered = () => localStorage.getItem(KEY)?.split(" ") ?? [];

export function newMessageId() {
  const id = Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
  localStorage.setItem(KEY, [id, ...remembered()].slice(0, MOST_REMEMBERED).join(" "));
  return id;
}

/** Marks each `data-message-id` that this browser made. A button that sends several lines adds `-VERB` to its id. */
export function markOwnIds(root) {
  const shown = root.querySelectorAll("[data-message-id]");
  const own = new Set(shown.length ? remembered() : []);
  for (const each of shown) each.classList.toggle("own-id", own.has(each.dataset.messageId.split("-")[0]));
}
