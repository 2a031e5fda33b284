// Every page works without this script. It adds confirmations and live progress.
"use strict";

// A form or button with data-confirm asks first.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A form with data-upload, which is its limit in bytes, shows how much of its files has been sent.
document.addEventListener("submit", (event) => {
  const form = event.target, status = form.querySelector("[data-upload-status]");
  if (event.defaultPrevented || !form.dataset.upload || !status) return;
  event.preventDefault();
  const fields = new FormData(form, event.submitter), buttons = form.querySelectorAll("button:enabled");
  const bar = status.querySelector("progress"), note = status.querySelector("output");
  const show = (text, isSending) => {
    status.hidden = false;
    bar.hidden = !isSending;
    note.value = text;
    note.className = isSending ? "muted" : "flash bad";
    for (const button of buttons) button.disabled = isSending;
  };
  const size = [...fields.values()].reduce((sum, value) => sum + (value.size ?? 0), 0);
  if (size > form.dataset.upload) return show(status.dataset.tooLarge.replace("{}", form.dataset.upload >> 20), false);
  const request = new XMLHttpRequest(); // fetch does not report an upload's progress
  request.upload.onprogress = ({ loaded, total }) => {
    bar.value = loaded / total;
    show(`${status.dataset.sending} ${Math.floor(100 * bar.value)}%`, true);
  };
  request.onloadend = () => {
    const refusal = request.response?.querySelector("main");
    if (request.status === 200) {
      show("", false);
      status.hidden = true; // Back returns to a form that works
      location.assign(request.responseURL);
    } else if (refusal) {
      document.querySelector("main").replaceWith(refusal);
      showRefusal();
    } else show(status.dataset.failed, false);
  };
  request.open("POST", form.getAttribute("action"));
  request.responseType = "document";
  request.setRequestHeader("X-Scripted-Upload", "1");
  request.send(fields);
  show(status.dataset.sending, true);
});

// A checkbox with data-ticks sets all those of that name in its form, and shows whether all are set.
document.addEventListener("change", ({ target }) => {
  const all = [...target.form?.elements ?? []].find((field) => field.dataset.ticks);
  if (!all) return;
  const boxes = [...target.form.elements].filter((box) => box.name === all.dataset.ticks);
  if (target === all) for (const box of boxes) box.checked = all.checked;
  else all.checked = boxes.every((box) => box.checked);
});

// A page has unsaved input once a form other than a filter has been typed into, or has come back refused.
let hasTyped = false;
document.addEventListener("input", ({ target }) => (hasTyped ||= target.form?.getAttribute("method") === "post"));
const hasUnsavedInput = () => hasTyped || document.querySelector("#refusal");

// Changing the language loads the page again, which would lose what is typed.
document.addEventListener("click", (event) => {
  const question = event.target.closest("a")?.dataset.confirmIfEdited;
  if (question && hasUnsavedInput() && !confirm(question)) event.preventDefault();
});

// While a form with data-previewed differs from what was previewed, its data-needs-preview
// buttons are off and its data-when-edited notes show.
for (const form of document.querySelectorAll("form[data-previewed]")) {
  const isEdited = (field) =>
    field.options ? field.selectedIndex !== Math.max(0, [...field.options].findLastIndex((option) => option.defaultSelected))
    : ["checkbox", "radio"].includes(field.type) ? field.checked !== field.defaultChecked
    : field.value !== field.defaultValue;
  const mark = () => {
    const edited = [...form.querySelectorAll("input, select, textarea")].some(isEdited);
    for (const button of form.querySelectorAll("[data-needs-preview]")) button.disabled = edited;
    for (const note of form.querySelectorAll("[data-when-edited]")) note.hidden = !edited;
  };
  form.addEventListener("input", mark);
  addEventListener("pageshow", mark); // Back restores what was typed
}

document.querySelector("aside [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });

// A filing's page opens at what was cited or searched for, unless that is in sight already.
const marked = document.querySelector(".filing-page mark");
if (marked?.getBoundingClientRect().bottom > innerHeight * 0.8) marked.scrollIntoView({ block: "center" });

// A page that was drawn again for a refused form takes back its own address, so that
// neither reloading nor Back submits the form again. Its popover opens as it was.
const address = document.body.dataset.page;
function showRefusal() {
  const reason = document.querySelector("#refusal"), reopened = document.querySelector("[data-reopened]");
  if (address && reason) history.replaceState(null, "", address);
  if (reopened?.showPopover) {
    delete reopened.dataset.reopened;
    reopened.showPopover();
  }
  document.querySelector("[aria-invalid], #refusal[tabindex]")?.focus({ preventScroll: true });
  reason?.scrollIntoView({ block: "center" });
}
showRefusal();

// patch makes node like fresh and touches only what differs, so that focus and scrolling stay. A control is
// replaced whole, never turned into another. Selected text is left as it is, and patch then returns false.
function patch(node, fresh) {
  if (node.isEqualNode(fresh)) return true;
  if (node.nodeName !== fresh?.nodeName || !node.matches || node.matches("button, input, select, textarea, [popover]")) {
    if (!getSelection().isCollapsed && getSelection().containsNode(node, true)) return false;
    if (fresh) node.replaceWith(fresh);
    else node.remove();
    return true;
  }
  const children = [...node.childNodes], freshChildren = [...fresh.childNodes];
  if (children.map((child, i) => patch(child, freshChildren[i])).includes(false)) return false;
  node.append(...freshChildren.slice(children.length));
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue; // the user opens and closes <details>
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  return true;
}

// An element with an id and data-live follows its fresh self, until that has no data-live.
// It waits while it is being clicked, or has a form open. A page that only answers a form has no address to fetch.
async function refresh() {
  const parts = document.querySelectorAll("[data-live]");
  if (parts.length === 0 || !address) return;
  if (!document.hidden) {
    try {
      const response = await fetch(address);
      // The session has ended. Reloading would lose what is typed, which submitting carries through the login.
      if (response.redirected) return hasUnsavedInput() || location.reload();
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      for (const part of parts) {
        const fresh = page.getElementById(part.id);
        const inUse = part.querySelector("[popover]")?.popover && part.querySelector(":popover-open");
        if (fresh && !inUse && !part.matches(":active")) patch(part, fresh);
      }
    } catch {
      // The service may be restarting: try again.
    }
  }
  setTimeout(refresh, 1000);
}
setTimeout(refresh, 500);
