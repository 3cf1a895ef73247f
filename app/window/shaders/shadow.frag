// The shadow map holds depth alone.

void main() {}
