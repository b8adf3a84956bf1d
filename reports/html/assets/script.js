// The page is whole without this. It adds the filter, the choice of colours and the buttons
// that copy, and opens what a link or a printer needs.
"use strict";

/**
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {HTMLElement[]}
 */
function all(selector, within = document) {
  return Array.from(within.querySelectorAll(selector));
}

const bar = all(".toolbar")[0];
const filter = /** @type {HTMLInputElement} */ (all("#filter")[0]);
// Only a matrix has it.
const differences = /** @type {HTMLInputElement | undefined} */ (all("#differences")[0]);

// These words stand for a status and nothing else, or "known" would find framing.known-type.
const statusOf = new Map(Object.entries({
  fail: "fail", failed: "fail", failure: "fail", failures: "fail", known: "known",
  warn: "warn", warning: "warn", warnings: "warn", pass: "pass", passed: "pass",
  skip: "untested", skipped: "untested",
  fails: "fails", conforms: "conforms", absent: "absent", untested: "untested",
}));

/**
 * The text that a reader sees while the filter lets it through.
 * @param {Node} node
 * @returns {string}
 */
function shownText(node) {
  if (!(node instanceof Element)) return String(node.textContent);
  if (node.matches(".unseen, .link, button")) return "";
  const closed = node instanceof HTMLDetailsElement && !node.open;
  return Array.from(closed ? [node.children[0]] : node.childNodes, shownText).join("");
}

/**
 * @param {HTMLElement} rule Its data-rule is the heading above it.
 * @param {string[]} words
 */
function matches(rule, words) {
  if (differences?.checked && !("differs" in rule.dataset)) return false;
  const text = `${rule.dataset.rule} ${shownText(rule)}`.toLowerCase();
  const statuses = String(rule.dataset.status).split(" ");
  return words.every((word) => {
    const status = statusOf.get(word);
    return status ? statuses.includes(status) : text.includes(word);
  });
}

// The class hides only on a screen, so a printed page is always the whole record.
function applyFilter() {
  const words = filter.value.toLowerCase().replace(/known failures?/, "known")
    .replace("not tested", "untested").split(/[\s*]+/).filter(Boolean);
  const rules = all("[data-rule]");
  for (const rule of rules) rule.classList.toggle("filtered", !matches(rule, words));
  for (const holder of all("[data-holds-rules]")) {
    holder.classList.toggle("filtered", all("[data-rule]:not(.filtered)", holder).length === 0);
  }
  const shown = all("[data-rule]:not(.filtered)").length;
  const filtering = words.length > 0 || differences?.checked;
  all("#matches")[0].textContent = filtering ? `${shown} of ${rules.length} rules` : "";
}

// Of what sticks to the top of the window.
function coveredHeight() {
  return bar.offsetHeight + (all(".by-rule thead")[0]?.offsetHeight ?? 0);
}

// style.css keeps the focus, and what a link leads to, below it.
function measureCover() {
  document.body.style.setProperty("--toolbar-height", `${bar.offsetHeight}px`);
  document.body.style.setProperty("--covered-height", `${coveredHeight()}px`);
}

function showFirstMatch() {
  const first = all("[data-rule]:not(.filtered)")[0];
  if (!first) return;
  const top = first.getBoundingClientRect().top;
  if (top < coveredHeight() || top > innerHeight - 80) first.scrollIntoView();
}

/**
 * Unlike navigator.clipboard, this works on a page that a CI server sends without TLS.
 * @param {HTMLElement} button
 */
function copyCommand(button) {
  getSelection()?.selectAllChildren(/** @type {Element} */ (button.previousElementSibling));
  button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
}

function switchTheme() {
  const root = document.documentElement;
  root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
}

/**
 * A link such as report.html#framing.split-header opens that rule.
 * @param {string} hash
 */
function follow(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.closest(".filtered") || target.querySelector(".filtered")) {
    filter.value = "";
    if (differences) differences.checked = false;
    applyFilter();
  }
  target.closest("details")?.setAttribute("open", "");
  target.scrollIntoView();
}

/** @type {HTMLDetailsElement[]} */
let openedToPrint = [];

addEventListener("beforeprint", () => {
  const closed = all(".libraries, .finding, .further, .rule:has(.finding)");
  openedToPrint = /** @type {HTMLDetailsElement[]} */ (closed).filter((each) => !each.open);
  for (const each of openedToPrint) each.open = true;
});
addEventListener("afterprint", () => {
  for (const each of openedToPrint) each.open = false;
});
bar.addEventListener("input", () => {
  applyFilter();
  showFirstMatch();
});
all("#theme")[0].addEventListener("click", switchTheme);
for (const button of all(".repeat button")) {
  button.hidden = false;
  button.addEventListener("click", () => copyCommand(button));
  button.addEventListener("blur", () => (button.textContent = "Copy"));
}
// A second click on a link changes no address.
for (const link of Array.from(document.links)) {
  link.addEventListener("click", () => link.hash === location.hash && follow(link.hash));
}
addEventListener("hashchange", () => follow(location.hash));
addEventListener("pageshow", (event) => {
  applyFilter();
  // After a reload the browser scrolls to where it was, when the filter may have hidden much.
  if (!event.persisted) requestAnimationFrame(() => follow(location.hash));
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === filter || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const inView = bar.getBoundingClientRect().bottom <= innerHeight;
  filter.focus({ preventScroll: inView });
});
bar.hidden = false;
measureCover();
new ResizeObserver(measureCover).observe(bar);
follow(location.hash);
