import { hasToken, setToken } from "./api";

export function TokenPrompt() {
  return (
    <form className="state prompt" action={(form) => setToken(String(form.get("token")).trim())}>
      <h1>This catalog needs a token</h1>
      <p className="quiet">
        Whoever runs it can make one with <code>lineage token create</code>.
      </p>
      {hasToken() && (
        <p className="error" role="alert">
          That token is unknown, or was revoked.
        </p>
      )}
      <input
        name="token"
        type="password"
        aria-label="Token"
        required
        pattern="\s*[!-~]+\s*"
        ref={(box) => box?.focus()}
      />
      <button type="submit" className="primary">
        Sign in
      </button>
    </form>
  );
}
