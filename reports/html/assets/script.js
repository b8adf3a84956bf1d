// The page is whole without this. It adds the filter, the choice of colours, and opens
// what a link or a printer needs.
"use strict";

/**
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {HTMLElement[]}
 */
function all(selector, within = document) {
  return Array.from(within.querySelectorAll(selector));
}

const filter = /** @type {HTMLInputElement} */ (all("#filter")[0]);

// These words stand for a status and nothing else, or "known" would find framing.known-type.
const statusOf = new Map([
  ["fail", "fail"], ["failed", "fail"], ["failure", "fail"], ["failures", "fail"],
  ["warn", "warn"], ["warning", "warn"], ["warnings", "warn"], ["known", "known"],
  ["skip", "skip"], ["skipped", "skip"], ["pass", "pass"], ["passed", "pass"],
]);

/**
 * @param {HTMLElement} rule
 * @param {string[]} words
 */
function matches(rule, words) {
  const text = `${rule.dataset.rule} ${rule.textContent}`.toLowerCase();
  const statuses = String(rule.dataset.status).split(" ");
  return words.every((word) => {
    const status = statusOf.get(word);
    return status ? statuses.includes(status) : text.includes(word);
  });
}

// The class hides only on a screen, so a printed page is always the whole record.
function applyFilter() {
  const words = filter.value.toLowerCase().replace(/known failures?/, "known")
    .split(/[\s*]+/).filter(Boolean);
  const rules = all("[data-rule]");
  for (const rule of rules) rule.classList.toggle("filtered", !matches(rule, words));
  for (const holder of all("[data-holds-rules]")) {
    holder.classList.toggle("filtered", all("[data-rule]:not(.filtered)", holder).length === 0);
  }
  const shown = all("[data-rule]:not(.filtered)").length;
  all("#matches")[0].textContent = words.length > 0 ? `${shown} of ${rules.length} rules` : "";
}

function showFirstMatch() {
  const first = all("[data-rule]:not(.filtered)")[0];
  if (!first) return;
  const top = first.getBoundingClientRect().top;
  const covered = all(".toolbar")[0].getBoundingClientRect().bottom;
  if (top < covered || top > innerHeight - 80) first.scrollIntoView();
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
    applyFilter();
  }
  if (target instanceof HTMLDetailsElement) target.open = true;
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
filter.addEventListener("input", () => {
  applyFilter();
  showFirstMatch();
});
all("#theme")[0].addEventListener("click", switchTheme);
// A second click on a link changes no address.
for (const link of all('a[href^="#"]')) {
  link.addEventListener("click", () => follow(String(link.getAttribute("href"))));
}
addEventListener("hashchange", () => follow(location.hash));
addEventListener("pageshow", applyFilter);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === filter || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const inView = all(".toolbar")[0].getBoundingClientRect().bottom <= innerHeight;
  filter.focus({ preventScroll: inView });
});
all(".toolbar")[0].hidden = false;
follow(location.hash);
