import { redirect } from "next/navigation";

type Props = { searchParams: Promise<Record<string, string | string[] | undefined>> };

/** The query goes along: a link to a past instant must not open the present. */
export default async function Home({ searchParams }: Props): Promise<never> {
  const query = new URLSearchParams(
    Object.entries(await searchParams).flatMap(([name, values = []]) =>
      [values].flat().map((value) => [name, value]),
    ),
  );
  redirect(query.size > 0 ? `/attention?${query}` : "/attention");
}
