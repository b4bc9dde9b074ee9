/** The WebGL 2 objects that have a `create` and a `delete` method of this name. */
export const GL_KINDS = [
  'Buffer',
  'Texture',
  'Framebuffer',
  'Renderbuffer',
  'Program',
  'Shader',
  'VertexArray',
  'Sampler',
  'Query',
  'TransformFeedback',
] as const;
