const panels = document.getElementById("panels");
const message = document.getElementById("message");

async function refresh() {
  try {
    const answer = await fetch("panels");
    if (!answer.ok) throw new Error(answer.statusText);
    panels.innerHTML = await answer.text();
    if (panels.classList.contains("stale")) message.textContent = "";
    panels.classList.remove("stale");
  } catch {
    panels.classList.add("stale");
    message.textContent = "The server is not answering.";
  }
  setTimeout(refresh, 250);
}

async function press(button) {
  // The token is in the link's fragment, which browsers send to no server.
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  const fault = button.dataset.fault;
  const answer = await fetch(fault ? "api/faults" : "api/reset", {
    method: "POST",
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: fault && JSON.stringify({ faults: [fault] }),
  });
  message.textContent = answer.ok ? "" : `Not done: ${(await answer.json()).error}`;
}

for (const button of document.querySelectorAll("button")) {
  button.addEventListener("click", () => press(button));
}
refresh();
