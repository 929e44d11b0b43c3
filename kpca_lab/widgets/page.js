// What every page needs of the browser. toolbar.js calls `follow` whenever its data changes.

const app = document.querySelector(".stApp");
const narrow = matchMedia("(max-width: 768px)"); // Up to here, the sidebar covers the page.
let tell;

function follow(data, setStateValue) {
  tell = setStateValue;
  if (data.narrow !== narrow.matches) tell("narrow", narrow.matches);
}
narrow.onchange = () => tell?.("narrow", narrow.matches);

// After a restart, or on another replica, the server knows none of the page's widgets, and would ignore the
// next click. So the page runs once as soon as the connection is back.
if (app) {
  const heed = () => app.dataset.testConnectionState === "CONNECTED" && tell?.("reconnected", Date.now());
  new MutationObserver(heed).observe(app, { attributeFilter: ["data-test-connection-state"] });
}

// A page completes its address after the menu has changed it, and again after Back. Neither is a step of the
// user's, so an address that holds no settings is replaced, and so is any other that Back has just reached.
const push = history.pushState.bind(history);
let wentBack = false;
addEventListener("popstate", () => (wentBack = true));
for (const type of ["pointerdown", "keydown", "input", "click"]) {
  addEventListener(type, () => (wentBack = false), { capture: true });
}
history.pushState = (state, title, url) => {
  const isSamePage = new URL(url, location).pathname === location.pathname;
  const isBare = [...new URLSearchParams(location.search).keys()].every((name) => /^(embed|large$|controls$)/.test(name));
  if (isSamePage && (isBare || wentBack)) history.replaceState(state, title, url);
  else push(state, title, url);
};

// The next step of a lesson starts at its top.
addEventListener("click", ({ target }) => target.closest?.(".st-key-onward") && document.querySelector(".stMain").scrollTo(0, 0));

// Each run of the page voids the last one's downloads. So a click waits for the page to rest, and is made
// again if a run still overtakes it.
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const isBusy = () => app?.dataset.testScriptState !== "notRunning" || document.querySelector(".live-frame");
async function download(key) {
  const find = () => document.querySelector(`.${key}`);
  for (let tries = 0; tries < 3; tries += 1) {
    for (let calm = 0; calm < 3; calm = isBusy() ? 0 : calm + 1) await pause(50);
    find()?.querySelector("button")?.click();
    await pause(700);
    if (!find()?.textContent.includes("Deferred file")) return;
  }
}
addEventListener("click", (event) => {
  const key = event.target.closest?.(".stDownloadButton button")?.closest("[class*='st-key-']").className.match(/st-key-\S+/);
  if (!key || !event.isTrusted) return;
  event.stopPropagation();
  download(key[0]);
}, { capture: true });

