// Made-up data with the usual trouble: several predictors that move together.

export function exampleCsv() {
  let state = 2718;
  const uniform = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const lines = ["income,spending,credit,advertising,price,rival_price,region,sales"];
  for (let row = 0; row < 48; row++) {
    const [wealth, costs] = [normal(), normal()];
    const numbers = [
      52 + 9 * wealth + 0.7 * normal(),
      38 + 6 * wealth + 0.6 * normal(),
      14 + 3 * wealth + 0.5 * normal(),
      6 + 1.5 * normal(),
      20 + 2 * costs + 0.3 * normal(),
      21 + 2 * costs + 0.4 * normal(),
    ];
    const region = ["east", "north", "west"][row % 3];
    const sales = 120 + 14 * wealth - 8 * costs + 4 * numbers[3] + (region === "west" ? 7 : 0) + 9 * normal();
    lines.push([...numbers.map((value) => value.toFixed(1)), region, sales.toFixed(1)].join(","));
  }
  return `${lines.join("\n")}\n`;
}
