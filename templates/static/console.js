// Every page works without this script. It adds confirmations and live progress.
"use strict";

// A form or button with data-confirm asks first.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A checkbox with data-ticks sets all those of that name in its form, and shows whether all are set.
document.addEventListener("change", ({ target }) => {
  const all = target.form?.querySelector("[data-ticks]");
  if (!all) return;
  const boxes = [...target.form.elements].filter((box) => box.name === all.dataset.ticks);
  if (target === all) for (const box of boxes) box.checked = all.checked;
  else all.checked = boxes.every((box) => box.checked);
});

// An element with an id and data-live is replaced by its fresh self, until that has no data-live.
async function refresh() {
  const parts = document.querySelectorAll("[data-live]");
  if (parts.length === 0) return;
  if (!document.hidden) {
    try {
      const response = await fetch(location.href);
      if (response.redirected) return location.reload(); // the session has ended
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      for (const part of parts) {
        const fresh = page.getElementById(part.id);
        const inUse = part.querySelector("[popover]")?.popover && part.querySelector(":popover-open");
        if (fresh && !inUse && !fresh.isEqualNode(part)) part.replaceWith(fresh);
      }
    } catch {
      // The service may be restarting: try again.
    }
  }
  setTimeout(refresh, 1000);
}
setTimeout(refresh, 500);

document.querySelector("aside [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
