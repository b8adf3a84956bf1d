// The page is whole without this. It adds the filter and the choice of colours.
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

function applyFilter() {
  const words = filter.value.toLowerCase().split(/[\s*]+/).filter(Boolean);
  const rules = all("[data-rule]");
  for (const rule of rules) {
    const text = String(rule.dataset.rule).toLowerCase();
    rule.hidden = !words.every((word) => text.includes(word));
  }
  for (const holder of all("[data-holds-rules]")) {
    holder.hidden = all("[data-rule]", holder).every((rule) => rule.hidden);
  }
  const shown = rules.filter((rule) => !rule.hidden).length;
  all("#matches")[0].textContent = words.length > 0 ? `${shown} of ${rules.length} rules` : "";
}

function switchTheme() {
  const root = document.documentElement;
  root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
}

// A link such as report.html#framing.split-header opens that rule.
function openLinkedRule() {
  const rule = document.getElementById(location.hash.slice(1));
  if (rule instanceof HTMLDetailsElement) rule.open = true;
}

filter.addEventListener("input", applyFilter);
all("#theme")[0].addEventListener("click", switchTheme);
addEventListener("hashchange", openLinkedRule);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === filter || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  filter.focus();
});
all(".toolbar")[0].hidden = false;
openLinkedRule();
