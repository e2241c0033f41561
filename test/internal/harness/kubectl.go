package harness

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// KubectlPlugin builds the kubectl plugin, and returns its path.
var KubectlPlugin = sync.OnceValues(func() (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	program := filepath.Join(root, ".build", "kubectl-traefik_status")
	if output, err := exec.Command("go", "build", "-C", filepath.Join(root, "cmd", "kubectl-traefik_status"), "-buildvcs=false", "-o", program).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the kubectl plugin: %w: %s", err, output)
	}
	return program, nil
})

// KubectlEnv is the whole environment of an administrator's kubectl. Its cache ends with the owner.
func (c *Cluster) KubectlEnv() []string {
	return []string{"HOME=" + c.dir, "KUBECONFIG=" + c.Kubeconfig}
}

// Output is what a command has printed, and its exit status.
type Output struct {
	Out, Err string
	Status   int
}

// TraefikStatus runs the kubectl plugin with an empty environment, as the administrator unless the arguments say otherwise.
func (c *Cluster) TraefikStatus(args ...string) Output {
	c.owner.Helper()
	return c.TraefikStatusWith("", args...)
}

// TraefikStatusWith gives it a standard input too.
func (c *Cluster) TraefikStatusWith(input string, args ...string) Output {
	c.owner.Helper()
	program, err := KubectlPlugin()
	c.Must(err)
	cmd := exec.CommandContext(c.Context(), program, slices.Concat([]string{"--kubeconfig=" + c.Kubeconfig}, args)...)
	cmd.Env, cmd.Stdin = []string{}, strings.NewReader(input)
	return c.Output(cmd)
}

// Output runs a command.
func (c *Cluster) Output(cmd *exec.Cmd) Output {
	c.owner.Helper()
	var out, problem strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &problem
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		c.Must(err)
	}
	return Output{Out: out.String(), Err: problem.String(), Status: cmd.ProcessState.ExitCode()}
}

// Forecast is the kubectl plugin's JSON.
type Forecast struct {
	Problems, Notes []string
	Ingresses       []struct {
		Outcome
		Current []string
	}
	Findings []Finding
}

// Finding is one of --check.
type Finding struct {
	File, Namespace, Name, Code, Cause, Fix string
	Line                                    int
}

// Forecast decodes the output of -o json.
func (c *Cluster) Forecast(output Output) Forecast {
	c.owner.Helper()
	var forecast Forecast
	if err := json.Unmarshal([]byte(output.Out), &forecast); err != nil {
		c.owner.Fatalf("%v in %+v", err, output)
	}
	return forecast
}

// Declare adds a twin of the replica's Pod whose spec shows how the replica was started: its arguments, its
// environment and, in a ConfigMap, its files. The twin is never ready. It returns the NAMESPACE/NAME of its workload.
func (r *Replica) Declare() string {
	c, release := r.cluster, r.Pod.release
	c.owner.Helper()
	pods := c.Client.CoreV1().Pods(release.Namespace)
	original, err := pods.Get(c.Context(), r.Pod.Name, metav1.GetOptions{})
	c.Must(err)
	name := r.Pod.Name + "-twin"
	files := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, BinaryData: map[string][]byte{}}
	volume := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}
	c.Must(fs.WalkDir(os.DirFS(r.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || strings.HasPrefix(path, "plugins-") || !slices.Contains([]string{".yaml", ".yml", ".toml", ".json"}, filepath.Ext(path)) || entry.IsDir() {
			return err
		}
		key := fmt.Sprint("file-", len(volume.Items))
		volume.Items = append(volume.Items, corev1.KeyToPath{Key: key, Path: path})
		files.BinaryData[key], err = os.ReadFile(filepath.Join(r.Dir, path))
		return err
	}))
	_, err = c.Client.CoreV1().ConfigMaps(release.Namespace).Create(c.Context(), files, metav1.CreateOptions{})
	c.Must(err)

	owner := metav1.OwnerReference{APIVersion: "apps/v1", Kind: "DaemonSet", Name: name, UID: original.UID, Controller: new(true)}
	twin := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: original.Labels, OwnerReferences: []metav1.OwnerReference{owner}}, Spec: original.Spec}
	twin.Spec.Volumes = append(twin.Spec.Volumes, corev1.Volume{Name: "files", VolumeSource: corev1.VolumeSource{ConfigMap: volume}})
	isTraefik := func(each corev1.Container) bool { return each.Name == release.Name }
	containers := twin.Spec.Containers
	if !slices.ContainsFunc(containers, isTraefik) {
		containers = twin.Spec.InitContainers
	}
	container := &containers[slices.IndexFunc(containers, isTraefik)]
	container.WorkingDir, container.Args, container.Image = r.Dir, nil, "traefik:v"+cmp.Or(r.traefik.Version, TestedTraefik())
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: "files", MountPath: r.Dir})
	if !r.traefik.ByEnv {
		container.Args = r.Args()
	}
	for _, variable := range r.Env() {
		key, value, _ := strings.Cut(variable, "=")
		container.Env = append(container.Env, corev1.EnvVar{Name: key, Value: value})
	}
	twin, err = pods.Create(c.Context(), twin, metav1.CreateOptions{})
	c.Must(err)
	declared := &Pod{Name: name, IPs: r.Pod.IPs, release: release, uid: twin.UID, hostIP: r.Pod.hostIP}
	declared.SetReady(false)
	c.Eventually(declared.listed)
	return release.Namespace + "/" + name
}

// Settings returns what the replica was started with.
func (r *Replica) Settings() Traefik { return r.traefik }

// KubeconfigOf returns the path of a kubeconfig for a user who has no rights but those that a test grants.
func (c *Cluster) KubeconfigOf(name string) string {
	c.owner.Helper()
	user, err := c.plane.AddUser(envtest.User{Name: name}, nil)
	c.Must(err)
	content, err := user.KubeConfig()
	c.Must(err)
	path := filepath.Join(c.dir, name+".kubeconfig")
	c.Must(writeFile(path, string(content)))
	return path
}
