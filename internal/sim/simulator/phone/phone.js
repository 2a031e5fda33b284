// The phone is a client of the control API. Whatever it shows is set as text, never as HTML.

const openid = new URLSearchParams(location.search).get("openid") || "oDemoVisitor";
const me = `sim/users/${encodeURIComponent(openid)}`;
const $ = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const hourAndMinute = (date) => date.toTimeString().slice(0, 5);
const isWebURL = (address) => /^https?:\/\//i.test(address ?? "") && URL.canParse(address);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

async function read(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path}: HTTP ${response.status}`);
  return response.json();
}

let lastAction = Promise.resolve();

// Actions go one at a time, so a tap cannot overtake the follow before it.
// A failed callback needs no handling here: it arrives as a message, as on WeChat.
function act(action, body = {}) {
  lastAction = lastAction
    .then(() => fetch(`${me}/${action}`, { method: "POST", body: JSON.stringify(body) }))
    .catch(() => showConnected(false));
  return lastAction;
}

function showConnected(connected) {
  $("notice").classList.toggle("offline", !connected);
  $("notice").textContent = connected ? "模拟器 · 非真实微信" : "模拟器已断开";
}

// Messages

function link(address, className, ...children) {
  const anchor = element("a", className, ...children);
  anchor.href = address;
  anchor.addEventListener("click", (event) => {
    event.preventDefault();
    openPage(address);
  });
  return anchor;
}

// An anchor, or a bare URL that stops before any punctuation that ends it.
const linkPattern = /<a href="(https?:\/\/[^"\s]+)">([^<]*)<\/a>|https?:\/\/[\w\-.~:/?#[\]@!$&*+,;=%]*[\w\-~/#=&%]/g;

function linkify(text) {
  const parts = [];
  let from = 0;
  for (const match of text.matchAll(linkPattern)) {
    const [whole, address = whole, label = whole] = match;
    if (!isWebURL(address)) continue;
    parts.push(text.slice(from, match.index), link(address, "", label));
    from = match.index + whole.length;
  }
  return [...parts, text.slice(from)];
}

function row(side, body) {
  const avatar = element("div", "avatar", side === "sent" ? "我" : "投");
  avatar.ariaHidden = "true";
  return element("div", `message ${side}`, avatar, body);
}

function bubble(side, parts, aiLabel) {
  const body = element("div", "bubble", ...parts);
  if (aiLabel) body.append(element("small", "ai-label", "内容由 AI 生成"));
  return row(side, body);
}

const note = (text) => element("div", "message note", text);
const mediaURL = (id) => `sim/media/${encodeURIComponent(id)}`;

function image(className, source, alt) {
  const node = Object.assign(element("img", className), { src: source, alt });
  node.addEventListener("load", scrollDown);
  return node;
}

// The phone loads nothing from other hosts, so their covers are blank.
function article({ title, description = "", url, pic_url: cover }) {
  const isOwn = isWebURL(cover) && new URL(cover).origin === location.origin;
  return link(url, "article", element("h3", "", title), element("p", "", description),
    isOwn ? image("cover", cover, "") : element("div", "cover"));
}

function choice(text) {
  const button = element("button", "choice", text);
  button.dataset.choice = text;
  button.addEventListener("click", () => say("choose", text));
  return button;
}

function say(action, text) {
  show(bubble("sent", linkify(text)), new Date());
  act(action, { text });
}

function card({ rows = [], url }) {
  const fields = rows.flatMap(({ label, value }) => [element("dt", "", label), element("dd", "", value)]);
  const parts = [element("h3", "", "服务通知"), element("dl", "", ...fields)];
  const body = isWebURL(url) ? link(url, "card", ...parts, element("div", "more", "查看详情")) : element("div", "card", ...parts);
  return element("div", "message received template", body);
}

function render(message) {
  const received = (...parts) => bubble("received", parts, message.ai_label);
  switch (message.kind) {
    case "template":
      return card(message);
    case "error":
      return element("div", "message error", message.text);
    case "transfer":
      return note(message.text);
    case "image":
      return row("received", image("picture", mediaURL(message.media_id), "图片"));
    case "card":
      return received(article(message));
    case "choices":
      return received(...linkify(message.head ?? ""), ...message.choices.map(choice), ...linkify(message.tail ?? ""));
    default:
      return received(...linkify(message.text));
  }
}

function scrollDown() {
  $("chat").scrollTop = $("chat").scrollHeight;
}

let stampedAt = 0;

function show(node, at) {
  if (at - stampedAt > 5 * 60_000) {
    $("chat").append(element("div", "stamp", hourAndMinute(at)));
    stampedAt = at;
  }
  $("chat").append(node);
  scrollDown();
}

async function watchMessages() {
  for (let shown = 0; ; ) {
    // After a break, ask without waiting: a restarted simulator has fewer messages.
    const wait = $("notice").classList.contains("offline") ? "0s" : "25s";
    try {
      const messages = await read(`${me}/messages?min=${shown + 1}&wait=${wait}`);
      if (messages.length < shown) return location.reload();
      for (const message of messages.slice(shown)) show(render(message), new Date(message.at));
      shown = messages.length;
      showConnected(true);
    } catch {
      showConnected(false);
      await sleep(1000);
    }
  }
}

// The inner browser

// Tells the simulated web sign-in whose phone this is. Another tab may since have said otherwise.
const claimBrowser = () =>
  fetch(`sim/browser/${encodeURIComponent(openid)}`, { method: "POST" }).catch(() => showConnected(false));

async function openPage(address) {
  await claimBrowser();
  $("host").textContent = new URL(address).host;
  $("browser").src = $("external").href = address;
  $("conversation").hidden = true;
  $("page").hidden = false;
}

$("back").addEventListener("click", () => {
  $("browser").removeAttribute("src");
  $("page").hidden = true;
  $("conversation").hidden = false;
  scrollDown();
});

// The menu

// WeChat itself answers a media_id button, and the service hears nothing.
async function showMaterial(id) {
  const response = await fetch(mediaURL(id), { method: "HEAD" });
  const family = response.headers.get("Content-Type").split("/")[0];
  const text = { audio: "[语音]", video: "[视频]" }[family] ?? "[素材]";
  show(render({ kind: family, media_id: id, text }), new Date());
}

function press(item) {
  switch (item.type) {
    case "click":
      return act("tap", { key: item.key });
    case "view":
      openPage(item.url);
      return act("view", { url: item.url });
    case "media_id":
      return showMaterial(item.media_id).catch(() => showConnected(false));
    case "miniprogram":
      return show(note(`微信会打开小程序“${item.name}”`), new Date());
    default:
      return show(note(`“${item.name}”由微信处理（${item.type}），模拟器不演示`), new Date());
  }
}

function menuButton(item) {
  const button = element("button", "", item.name);
  button.dataset.menu = item.name;
  if (item.key) button.dataset.key = item.key;
  if (item.sub_button?.length) button.ariaExpanded = "false";
  else button.addEventListener("click", () => press(item));
  return button;
}

function menuSlot(item) {
  const slot = element("div", "slot", menuButton(item));
  if (item.sub_button?.length) slot.append(element("div", "submenu", ...item.sub_button.map(menuButton)));
  return slot;
}

// A click toggles the sub-menu that it hits, and closes the others.
document.addEventListener("click", ({ target }) => {
  for (const button of $("menu").querySelectorAll("[aria-expanded]")) {
    button.ariaExpanded = String(button === target && button.ariaExpanded === "false");
  }
});

// Following and typing

// A poll that overlaps a follow or an unfollow may be stale, and is ignored.
let changesBegun = 0;
let changesEnded = 0;

function showFollowing(following) {
  if (!$(following ? "chat" : "profile").hidden) return;
  $("profile").hidden = following;
  $("chat").hidden = $("controls").hidden = $("unfollow").hidden = !following;
  scrollDown();
}

for (const action of ["follow", "unfollow"]) {
  $(action).addEventListener("click", async () => {
    changesBegun++;
    showFollowing(action === "follow");
    await act(action);
    changesEnded++;
  });
}

$("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = $("text").value;
  if (!text.trim()) return;
  $("text").value = "";
  say("type", text);
});

// Like WeChat, the phone shrinks a picture before sending it. That also keeps it within the control API's 1 MiB.
async function shrink(file) {
  const bitmap = await createImageBitmap(file);
  const scale = Math.min(1, 960 / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const canvas = Object.assign(element("canvas"), { width, height });
  const pen = canvas.getContext("2d");
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, width, height);
  pen.drawImage(bitmap, 0, 0, width, height);
  return canvas.toDataURL("image/jpeg", 0.75);
}

$("attach").addEventListener("click", () => $("picture").click());

$("picture").addEventListener("change", async () => {
  const [file] = $("picture").files;
  if (!file) return;
  try {
    const dataURL = await shrink(file);
    show(row("sent", image("picture", dataURL, "图片")), new Date());
    act("picture", { image: dataURL.split(",")[1] });
  } catch {
    show(note("无法读取这张图片"), new Date());
  }
  $("picture").value = "";
});

$("close-desk").addEventListener("click", () =>
  fetch(`${me}/desk`, { method: "DELETE" }).catch(() => showConnected(false)));

// What the service or another client may change at any time

function activityRow({ kind, name, status, errcode, ms }) {
  const failed = errcode !== 0 || status !== 200;
  const outcome = errcode || (status === 0 ? "无应答" : `HTTP ${status}`);
  return element("li", "",
    element("span", kind, kind === "api" ? "接口" : "回调"),
    element("span", "", name.replace("/cgi-bin/", "")),
    element("span", failed ? "failed" : "", failed ? outcome : "ok"),
    element("span", "", `${ms.toFixed(ms < 10 ? 1 : 0)} ms`));
}

const drawn = new Map();

// Redrawing only on a change keeps an open sub-menu open.
function draw(id, items, renderItem) {
  const state = JSON.stringify(items);
  if (drawn.get(id) !== state) $(id).replaceChildren(...items.map(renderItem));
  drawn.set(id, state);
}

async function watchAccount() {
  for (;; await sleep(1000)) {
    $("clock").textContent = hourAndMinute(new Date());
    const settled = changesEnded;
    try {
      const [user, desk, menu, activity] = await Promise.all([me, `${me}/desk`, "sim/menu", "sim/activity"].map(read));
      if ($("desk").hidden === desk.open) {
        $("desk").hidden = !desk.open;
        scrollDown();
      }
      draw("menu", menu.button, menuSlot);
      draw("activity", activity, activityRow);
      if (settled === changesBegun) showFollowing(user.following);
    } catch {
      showConnected(false);
    }
  }
}

claimBrowser().then(() => (document.body.dataset.ready = ""));
watchAccount();
watchMessages();
