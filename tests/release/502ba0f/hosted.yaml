format: 1
model: any
endpoint: ADDRESS
key_variable: MY_KEY
memory: {strategy: keyframes, window: 4, capacity: 2}
