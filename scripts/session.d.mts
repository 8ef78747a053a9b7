export function cookieOf(signInLink: string): Promise<string>;
