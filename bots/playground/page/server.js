// The page's calls to Sayso.

const RETRY_MILLISECONDS = 1500;
export const UNREACHABLE = "Sayso is not answering. Is “sayso demo” still running?";

export const fetchSetup = async () => (await fetch("/setup")).json();

/** Sends a click, or a message after its files. Resolves to what went wrong, or to "". */
export async function send(person, kind, { attached = [], ...event }) {
  try {
    for (const file of attached) {
      const stored = await fetch(`/files?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });
      if (!stored.ok) return await stored.text();
      (event.files ??= []).push(await stored.text());
    }
    const response = await fetch(`/people/${person}/${kind}`, { method: "POST", body: JSON.stringify(event) });
    return response.ok ? "" : await response.text();
  } catch {
    return UNREACHABLE;
  }
}

/** Follows what a person can read, through lost connections, until the returned function is called. */
export function watch(person, { onHistory, onPost, onLost }) {
  let socket, retry;
  function connect() {
    socket = new WebSocket(`ws://${location.host}/people/${person}/posts`);
    socket.onmessage = (first) => {
      socket.onmessage = (later) => JSON.parse(later.data).forEach(onPost);
      onHistory(JSON.parse(first.data));
    };
    socket.onclose = () => {
      onLost();
      retry = setTimeout(connect, RETRY_MILLISECONDS);
    };
  }
  connect();
  return () => {
    clearTimeout(retry);
    socket.onmessage = socket.onclose = null;
    socket.close();
  };
}
