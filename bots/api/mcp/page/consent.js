const statusLine = document.getElementById("status");

async function look() {
  const asking = fetch(location.pathname, { method: "POST", body: statusLine.dataset.ticket });
  const outcome = await asking.then((response) => response.json()).catch(() => ({}));
  if (!outcome.said) return setTimeout(look, 1500);
  document.getElementById("steps").hidden = true;
  statusLine.textContent = outcome.said;
  if (outcome.go_to) location.replace(outcome.go_to);
}

look();
