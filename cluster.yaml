# A cluster on AWS for Ray's launcher; see docs/clusters.md. From the root of this repository:
#
#   ray up cluster.yaml
#   ray exec cluster.yaml 'sweep launch separation --address auto --out ~/runs/separation'
#   ray rsync-down cluster.yaml '~/runs/' runs/
#   ray down cluster.yaml
#
# It starts machines that cost money. The tests check this file against Ray's schema, and it has
# not been run on AWS.
cluster_name: sweep
max_workers: 8
idle_timeout_minutes: 5
auth_mode: token

provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

docker:
  image: rayproject/ray:2.61.0-py311
  container_name: sweep

head_node_type: head
available_node_types:
  # The head runs the driver and holds the store, so it is no spot instance and keeps two CPUs free.
  head:
    resources: { CPU: 2 }
    node_config:
      InstanceType: m6i.xlarge
      BlockDeviceMappings:
        - DeviceName: /dev/sda1
          Ebs: { VolumeSize: 256 }
  # Losing a worker costs only the games that it had in play.
  worker:
    min_workers: 1
    max_workers: 8
    resources: {}
    node_config:
      InstanceType: c6i.4xlarge
      InstanceMarketOptions: { MarketType: spot }

# Every node installs this checkout, so all have the driver's version.
file_mounts:
  ~/sweep-source: .
rsync_exclude: ["**/.git", "**/.venv", "**/runs"]

# Ray's defaults would install a nightly wheel and open the dashboard to the network.
setup_commands:
  - pip install ~/sweep-source
head_setup_commands:
  - pip install boto3
worker_setup_commands: []

head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; ray start --head --port=6379 --object-manager-port=8076
    --autoscaling-config=~/ray_bootstrap_config.yaml --dashboard-host=127.0.0.1
    --disable-usage-stats
worker_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379 --object-manager-port=8076
    --disable-usage-stats
