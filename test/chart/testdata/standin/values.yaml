additionalArguments: []
deployment: {kind: Deployment, podAnnotations: {}}
experimental: {plugins: {}, localPlugins: {}}
providers:
  kubernetesIngress:
    publishedService: {enabled: true}
  kubernetesIngressNGINX: {enabled: false}
