# The bot beside vLLM, on one NVIDIA GPU: docker compose up --detach
# Put the platform's tokens in .env. docs/operating.md explains the shares of GPU memory.
services:
  vllm:
    image: vllm/vllm-openai:${VLLM_TAG:-latest}
    command:
      - --model=${CHAT_MODEL:-Qwen/Qwen2.5-7B-Instruct}
      - --max-model-len=4096
      - --enable-prefix-caching
      # The audit loads a second copy, and wants 22 GiB free for this model. Half of a 48 GB card leaves that.
      # On a 24 GB card set VLLM_GPU_SHARE=0.9. The audit then runs on the CPU, in about 20 GB of memory.
      - --gpu-memory-utilization=${VLLM_GPU_SHARE:-0.5}
    environment:
      HF_HOME: /models
    volumes:
      - vllm-models:/models
    shm_size: 2gb
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health', timeout=5)"]
      interval: 15s
      timeout: 10s
      start_period: 30m
    deploy: &gpu
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
    restart: unless-stopped

  greenroom:
    build:
      context: .
      args:
        TORCH: cuda
    env_file: .env
    environment:
      GREENROOM_BASE_URL: http://vllm:8000/v1
      GREENROOM_MODEL: ${CHAT_MODEL:-Qwen/Qwen2.5-7B-Instruct}
      GREENROOM_MODEL_CONCURRENCY: "32"
      GREENROOM_DRAIN_SECONDS: "25"
    stop_grace_period: 40s
    volumes:
      - greenroom:/data
    depends_on:
      vllm:
        condition: service_healthy
    deploy: *gpu
    restart: unless-stopped

volumes:
  greenroom:
  vllm-models:
