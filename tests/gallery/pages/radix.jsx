import { Accordion, Collapsible, Popover, Tabs } from "radix-ui";
import { createRoot } from "react-dom/client";
import { faq, notices, samples, tabs } from "./content.json";
import { app } from "./shared";

const tabSet = (items, pane) => (
  <Tabs.Root defaultValue={items[0].label}>
    <Tabs.List>{items.map(({ label }) => <Tabs.Trigger key={label} value={label}>{label}</Tabs.Trigger>)}</Tabs.List>
    {items.map((it, index) => <Tabs.Content key={it.label} value={it.label}>{pane(it, index)}</Tabs.Content>)}
  </Tabs.Root>
);
createRoot(app).render(
  <>
    {tabSet(tabs, ({ text }, index) => <><p>{text}</p>{index === 1 && tabSet(samples, ({ code }) => <pre>{code}</pre>)}</>)}
    <Accordion.Root type="single" defaultValue={faq[1].question}>
      {faq.map(({ question, answer }) => (
        <Accordion.Item key={question} value={question}>
          <Accordion.Header><Accordion.Trigger>{question}</Accordion.Trigger></Accordion.Header>
          <Accordion.Content>{answer}</Accordion.Content>
        </Accordion.Item>
      ))}
    </Accordion.Root>
    <Popover.Root><Popover.Trigger>Share</Popover.Trigger><Popover.Portal><Popover.Content>Send this page to a friend</Popover.Content></Popover.Portal></Popover.Root>
    <Collapsible.Root>
      <Collapsible.Trigger>Notices to mariners</Collapsible.Trigger>
      <Collapsible.Content>{notices.slice(0, 3).map((it) => <p key={it.title}>{it.title}: {it.text}</p>)}</Collapsible.Content>
    </Collapsible.Root>
  </>,
);
