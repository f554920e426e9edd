// The search reads a leading dash as "not", so it would find no option such as --tune.
// It gets the query without those dashes, while the box keeps what was typed.
{
  const { get, set } = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
  Object.defineProperty(document.querySelector(".md-search__input"), "value", {
    get() { return get.call(this).replace(/(^|[\s"])--+/g, "$1"); },
    set,
  });
}
