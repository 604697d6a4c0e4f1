declare function SwaggerUIBundle(options: object): void;

SwaggerUIBundle({ url: "openapi.json", dom_id: "#reference", validatorUrl: null });
