// Every page works without this script. It adds confirmations and live progress.
"use strict";

// A form or button with data-confirm asks first.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// An element with an id and data-live is replaced by its fresh self, until that has no data-live.
async function refresh() {
  const live = document.querySelector("[data-live]");
  if (!live) return;
  if (!document.hidden) {
    try {
      const response = await fetch(location.href);
      if (response.redirected) return location.reload(); // the session has ended
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById(live.id);
      if (fresh && !fresh.isEqualNode(live)) live.replaceWith(fresh);
    } catch {
      // The service may be restarting: try again.
    }
  }
  setTimeout(refresh, 1500);
}
setTimeout(refresh, 500);

document.querySelector("aside [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
