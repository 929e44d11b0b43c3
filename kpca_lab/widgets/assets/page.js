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

// A change of page rewrites the address several times: the old page's query is emptied, the path changes, and
// the new page fills the query in. So whatever the user does makes one entry in the history, and no more.
const push = history.pushState.bind(history);
let isNewStep = false;
addEventListener("popstate", () => (isNewStep = false));
for (const type of ["pointerup", "keydown", "input", "change", "click", "drop", "kpca-lab-release"]) {
  addEventListener(type, () => (isNewStep = true), { capture: true });
}
history.pushState = (...entry) => {
  if (isNewStep) push(...entry);
  else history.replaceState(...entry);
  isNewStep = false;
};

// The next step of a lesson starts at its top, and so does an answer.
const ONWARD = ".st-key-onward, .st-key-reveal, [class*=st-key-predict_]";
addEventListener("click", ({ target }) => target.closest?.(ONWARD) && document.querySelector(".stMain").scrollTo(0, 0));

// Each run of the page voids the last one's downloads. So a click waits for the page to rest, and is made
// again if a run still overtakes it.
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const isBusy = () => app?.dataset.testScriptState !== "notRunning" || document.querySelector(".live-frame");
async function download(key) {
  const find = () => document.querySelector(`.${key}`);
  for (let tries = 0; tries < 3; tries += 1) {
    for (let calm = 0; calm < 3; calm = isBusy() ? 0 : calm + 1) await pause(50);
    find()?.querySelector("button")?.click();
    do await pause(100);
    while (find()?.querySelector("button")?.disabled); // It is, while the server makes the file.
    if (!find()?.querySelector('[data-testid="stDownloadButtonError"]')) return;
  }
}
addEventListener("click", (event) => {
  const key = event.target.closest?.(".stDownloadButton button")?.closest("[class*='st-key-']").className.match(/st-key-\S+/);
  if (!key || !event.isTrusted) return;
  event.stopPropagation();
  download(key[0]);
}, { capture: true });

