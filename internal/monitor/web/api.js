const tokenKey = "chatgpt-pro-token";

/** Moves the token from the address into this tab's storage. */
export function takeToken() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const token = fragment.get("token");
  if (!token) return;
  sessionStorage.setItem(tokenKey, token);
  const run = fragment.get("run");
  history.replaceState(null, "", run ? route("run", run) : route());
}

/** Lets a tab that was opened from a link get the token from another tab of this server. @param {() => void} received */
export function shareToken(received) {
  const tabs = new BroadcastChannel(tokenKey);
  tabs.addEventListener("message", ({ data: offered }) => {
    const own = sessionStorage.getItem(tokenKey);
    if (own && !offered) tabs.postMessage(own);
    if (own || !offered) return;
    sessionStorage.setItem(tokenKey, offered);
    received();
  });
  if (!sessionStorage.getItem(tokenKey)) tabs.postMessage("");
}

/** @param {string[]} parts */
export const route = (...parts) => "#/" + parts.map(encodeURIComponent).join("/");

/** @param {string} path @param {string} [method] @param {object} [body] */
export async function request(path, method = "GET", body) {
  const headers = new Headers({ Authorization: "Bearer " + (sessionStorage.getItem(tokenKey) ?? "") });
  if (body) headers.set("Content-Type", "application/json");
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Check that chatgpt-pro serve is running.");
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Error("This tab has no valid token. Open the address that chatgpt-pro serve printed.");
  /** @type {Failure} */
  const failure = await response.json().catch(() => ({}));
  throw new Error(`${failure.error ?? `The server answered ${response.status}.`} ${failure.nextAction ?? ""}`);
}

/** @param {string} path @param {Record<string, string>} [query] */
export const get = async (path, query) => (await request(query ? `${path}?${new URLSearchParams(query)}` : path)).json();
