import Form from "next/form";
import type { ReactNode } from "react";
import { Hidden } from "@/components/field";

export function Heading({
  title,
  links,
  children,
}: {
  title: string;
  links?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="heading">
      <h1>{title}</h1>
      {links && <nav aria-label={`More under ${title}`}>{links}</nav>}
      {children}
    </div>
  );
}

type SearchProps = {
  action: string;
  label: string;
  value?: string;
  keep: Record<string, string | null | undefined>;
};

export function SearchBox({ action, label, value, keep }: SearchProps): ReactNode {
  return (
    <search>
      <Form action={action} prefetch={false}>
        <Hidden values={keep} />
        <input
          key={value}
          type="search"
          name="q"
          aria-label={label}
          placeholder={label}
          defaultValue={value}
          maxLength={256}
        />
      </Form>
    </search>
  );
}
