import { Button, Card, Collapse, Flex, List, Segmented, Tabs } from "antd";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { faq, notices, plans, tabs } from "./content.json";
import { app, later } from "./shared";

function Page() {
  const [period, setPeriod] = useState("Monthly");
  const [count, setCount] = useState(5);
  const more = count < 20 && <Button onClick={() => later(count + 5).then(setCount)}>Load more</Button>;
  return (
    <>
      <h2>Rules</h2>
      <Tabs items={tabs.map(({ label, text }) => ({ key: label, label, children: <p>{text}</p> }))} />
      <h2>Questions</h2>
      <Collapse accordion items={faq.map(({ question, answer }) => ({ key: question, label: question, children: <p>{answer}</p> }))} />
      <h2>Prices</h2>
      <Segmented options={["Monthly", "Yearly"]} value={period} onChange={setPeriod} />
      <Flex gap={16}>
        {plans.map((plan) => (
          <Card key={plan.name} title={plan.name}>
            <p>{plan.about}</p>
            <strong>£{plan[period.toLowerCase()]}</strong>
          </Card>
        ))}
      </Flex>
      <h2>Notices</h2>
      <List loadMore={more} dataSource={notices.slice(0, count)} renderItem={(it) => <List.Item><List.Item.Meta title={it.title} description={it.text} /></List.Item>} />
    </>
  );
}
createRoot(app).render(<Page />);
