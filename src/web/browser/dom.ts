export type Child = Node | string | null | undefined | false;

function present(children: Child[]): (Node | string)[] {
  return children.filter((child) => typeof child === 'string' || child instanceof Node);
}

/** Makes an element from `tag.class.class`. A string among the children is always text, never markup. */
export function el(selector: string, ...children: Child[]): HTMLElement {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag || 'div');
  element.classList.add(...classes.filter(Boolean));
  element.append(...present(children));
  return element;
}

/** Sets styles through the object model, which the content security policy allows. */
export function styled(element: HTMLElement, styles: Record<string, string | number>): HTMLElement {
  for (const [name, value] of Object.entries(styles)) element.style.setProperty(name, String(value));
  return element;
}

export function percent(share: number): string {
  return `${(share * 100).toFixed(2)}%`;
}
