// What the page's other scripts share: elements, requests and the browser's storage.
"use strict";

const byId = (id) => document.getElementById(id);

// Strings become text nodes, so nothing from a document is ever read as markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function button(label, onClick) {
  const made = element("button", "", label);
  made.addEventListener("click", onClick);
  return made;
}

const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// Asks the proxy, and throws an Error whose message can be shown.
async function load(name, parameters = {}, body = "") {
  // Without any password that the page's own address has, which fetch would refuse.
  const url = `${location.origin}${location.pathname}${name}?${new URLSearchParams(parameters)}`;
  const response = await fetch(url, body ? { method: "POST", body } : {}).catch(() => {
    throw new Error("The proxy did not answer. Is senserank serve still running?");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new Error(failureInWords(response.status, answer?.error));
}

function failureInWords(status, error) {
  const reason = error?.root_cause?.[0]?.reason ?? error?.reason;
  if (error?.type === "senserank_exception") return `${capitalised(reason)}.`;
  if (status === 401) return "The cluster asks for a password. Reload the page to sign in.";
  if (status === 403) return "The cluster does not let you search there.";
  if (reason) return `The cluster refused the search: ${reason}`;
  return `The cluster gave no usable answer (HTTP status ${status}).`;
}

// Where the browser won't store a value, it lasts until the page is closed.
const unstored = new Map();

function recall(key) {
  try {
    return unstored.get(key) ?? JSON.parse(localStorage.getItem(`senserank ${key}`));
  } catch {
    return null;
  }
}

function remember(key, value) {
  try {
    localStorage.setItem(`senserank ${key}`, JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
  }
}
