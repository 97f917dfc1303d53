// Conveniences only: every screen works without this file.

for (const zone of document.querySelectorAll("[data-drop]")) {
  const input = zone.querySelector("input[type=file]");
  zone.classList.add("scripted");
  input.addEventListener("change", () => {
    const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
    input.setCustomValidity(size > input.dataset.most ? input.dataset.tooLarge : "");
    if (input.files.length) input.form.requestSubmit();
  });
  // On the whole window, or a file that just misses the zone would replace the page.
  addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    input.files = event.dataTransfer.files;
    input.dispatchEvent(new Event("change"));
  });
}

async function follow(list) {
  for (let pause = 200; ; pause = Math.min(pause * 1.5, 3000)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const response = await fetch(list.dataset.live).catch(() => null);
    // The server may be restarting or busy. The run goes on, so keep watching.
    if (!response || response.status === 429 || response.status >= 500) continue;
    if (response.status !== 200 || response.redirected) return location.reload();
    const steps = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("ol");
    if (steps.children.length !== list.children.length) list.replaceChildren(...steps.children);
  }
}
document.querySelectorAll("[data-live]").forEach(follow);

// An approver's drops and edits wait in this tab, so that a look at another screen undoes none of them.
for (const form of document.querySelectorAll("[data-keep]")) {
  const keep = () => {
    const changes = [...new FormData(form)].filter(([name]) => /^(drop$|subject\.|body\.)/.test(name));
    sessionStorage.setItem(form.dataset.keep, JSON.stringify(changes));
  };
  const kept = JSON.parse(sessionStorage.getItem(form.dataset.keep) ?? "[]");
  if ("posted" in form.dataset) {
    // Going back or reloading must not post these changes again over later ones.
    history.replaceState(null, "", form.dataset.at + location.hash);
  } else if (kept.length) {
    for (const [name, value] of kept) {
      form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
    }
    document.body.inert = true;
    form.submit(); // with no choice, the server only shows them
  }
  addEventListener("input", keep);
  addEventListener("pageshow", (event) => event.persisted && location.reload());
}
document.querySelector("[action='/sign-out']")?.addEventListener("submit", () => sessionStorage.clear());

// A second click while the first is on its way would ask twice.
let submitted = 0;
addEventListener("submit", (event) => {
  if (event.target.ariaBusy && event.timeStamp - submitted < 3000) return event.preventDefault();
  submitted = event.timeStamp;
  if (event.target.method === "post") event.target.ariaBusy = "true";
});
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

document.querySelector("[role=alert]")?.focus();
