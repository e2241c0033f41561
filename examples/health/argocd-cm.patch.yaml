# Makes Argo CD show an Ingress that Traefik does not route as Degraded.
# With Argo CD's Helm chart, put the same key under configs.cm.
data:
  resource.customizations.health.networking.k8s.io_Ingress: |
    local balancer = obj.status and obj.status.loadBalancer
    local entries = balancer and balancer.ingress or {}
    if #entries == 0 then
      return {status = "Progressing", message = "Waiting for an address"}
    end
    local unrouted = false
    for _, entry in ipairs(entries) do
      for _, port in ipairs(entry.ports or {}) do
        unrouted = unrouted or port.error == "traefik-status-publisher/NotRouted"
      end
    end
    if not unrouted then
      return {status = "Healthy"}
    end
    -- The error outlasts the edit that mends it by a few seconds, and must not fail that sync.
    local edited, written = "", ""
    for _, fields in ipairs(obj.metadata.managedFields or {}) do
      local time = fields.time or ""
      if fields.subresource == "status" then
        written = time > written and time or written
      else
        edited = time > edited and time or edited
      end
    end
    local os = require("os")
    -- Argo CD formats a given time in its own time zone, so this one is shifted to read as UTC.
    local minuteAgo = os.date("%Y-%m-%dT%H:%M:%SZ", os.time(os.date("!*t")) - 60)
    if edited >= written and edited > minuteAgo then
      return {status = "Progressing", message = "Waiting for Traefik to route the edited Ingress"}
    end
    return {status = "Degraded", message = "Traefik does not route this Ingress. For the cause, run: kubectl traefik-status -n " .. obj.metadata.namespace .. " " .. obj.metadata.name}
