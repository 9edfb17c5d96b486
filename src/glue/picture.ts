import morphdom from "morphdom";

/**
 * Changes only what differs, so that the browser lays out little and the focus stays where it is.
 */
export function redraw(element: Element, markup: string): void {
  const wanted = element.cloneNode(false) as Element;
  wanted.innerHTML = markup;
  morphdom(element, wanted, {
    childrenOnly: true,
    onBeforeElUpdated: (old, fresh): boolean => !old.isEqualNode(fresh),
  });
}
