// The dice scheme of docs/dice.md, on WebCrypto. Hashes are passed around in hex.
// These are plain scripts, not modules, so that the offline verifier can hold the very same text.
"use strict";

const MOST_SIDES = 1_000_000;
const HAS_WEBCRYPTO = Boolean(globalThis.crypto?.subtle);

/** Something is shown to be false. */
class Unsound extends Error {}
/** Something stopped the check. That says nothing for or against the game. */
class Uncheckable extends Error {}

const utf8 = (text) => new TextEncoder().encode(text);
const toHex = (bytes) => Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");
const fromHex = (hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
const u32 = (number) => number.toString(16).padStart(8, "0");
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function joinBytes(parts) {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}

const sha256 = async (...parts) => toHex(await crypto.subtle.digest("SHA-256", joinBytes(parts)));
const textDigest = (commitment, text) => sha256(fromHex(commitment), utf8(text));
const saltOf = (luck) => sha256(fromHex(luck.join("")));

/** Hashes a link towards the commitment. Link k reaches it in k steps. */
async function walk(link, steps) {
  for (let step = 0; step < steps; step++) link = await sha256(fromHex(link));
  return link;
}

/** A roll's face, with its working. Draws above the last whole multiple of `sides` would favour low faces. */
async function drawFace(link, salt, number, sides) {
  if (!(sides >= 1 && sides <= MOST_SIDES)) throw new Unsound(`A die cannot have ${sides} sides.`);
  const key = await crypto.subtle.importKey("raw", fromHex(link), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  for (let attempt = 0; ; attempt++) {
    const mac = toHex(await crypto.subtle.sign("HMAC", key, fromHex(salt + u32(number) + u32(attempt))));
    const draw = parseInt(mac.slice(0, 8), 16);
    if (draw < 2 ** 32 - (2 ** 32 % sides)) return { attempt, mac, draw, face: (draw % sides) + 1 };
  }
}
